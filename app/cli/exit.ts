export const EXIT_DENIED = 1;
export const EXIT_USAGE = 2;
export const EXIT_NO_ANSWER = 3;
/** A shell's exit status for a command that cannot be executed. */
export const EXIT_NOT_RUN = 126;

/** Ends the command with a message and a status. */
export class ExitError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}
