/** The `error.code` values of the socket API. */
export type RequestErrorCode =
  | "invalid-request"
  | "invalid-json"
  | "invalid-utf8"
  | "empty-command"
  | "not-found"
  | "wrong-method"
  | "too-large"
  | "too-deep"
  | "queue-full"
  | "busy"
  | "internal";

/** A rejected request. `message` may quote the caller's text, so it is sent to that caller only. */
export class RequestError extends Error {
  readonly code: RequestErrorCode;

  constructor(code: RequestErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
