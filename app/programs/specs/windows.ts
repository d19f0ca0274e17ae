// The Windows programs that take a password. Their switches start with a slash, which Git Bash doubles.
import type { ArgumentSpan, ProgramSpec } from "../program-spec.ts";

/** The switches of `net use` and `net user` that need no value. */
const NET_FLAGS =
  "? active add delete domain global help home no persistent random requireintegrity requireprivacy savecreds smartcard user writethrough yes".split(
    " ",
  );
const DEVICE_NAME = /^(?:[a-z]:|lpt\d:?|\*)$/i;
/** An unquoted `\\host\share` loses a backslash in bash. It may also start with an expansion. */
const REMOTE_NAME = /^(?:\\|\/\/|https?:|\ue000)/i;
/** The verbs of Samba's `net user`. Only `add` and `password` are followed by a password. */
const SAMBA_VERB = /^(?:add|password|delete|info|rename|list)$/;

/** A password may start with a slash too, so a switch has a value or abbreviates one of `NET_FLAGS`. */
function isNetSwitch(text: string): boolean {
  const [, name, colon] = /^\/\/?([a-z?]+)(:|$)/.exec(text.toLowerCase()) ?? [];
  return name !== undefined && (colon === ":" || NET_FLAGS.some((flag) => flag.startsWith(name)));
}

/** Locates the password in `net use [DEVICE] REMOTE PASSWORD` and `net user NAME PASSWORD`. */
function locateNetPassword(args: readonly string[]): ArgumentSpan[] {
  const operands = args.flatMap((text, index) => (isNetSwitch(text) ? [] : { text, index }));
  const hasSwitch = operands.length < args.length;
  if (/^(?:rpc|ads)$/.test(operands[0]?.text ?? "")) operands.shift();
  const [verb = "", first = "", second = ""] = operands.map(({ text }) => text);
  let password;
  if (/^use$/i.test(verb)) {
    const hasDevice =
      DEVICE_NAME.test(first) ||
      (first.startsWith("\ue000") && (/^[\\/]/.test(second) || operands.length > 3));
    if (REMOTE_NAME.test(hasDevice ? second : first)) password = operands[hasDevice ? 3 : 2];
    else if (hasDevice && args.some((text) => /^\/\/?home$/i.test(text))) password = operands[2];
  } else if (/^users?$/i.test(verb)) {
    if (hasSwitch || !SAMBA_VERB.test(first)) password = operands[2];
    else if (/^(?:add|password)$/.test(first)) password = operands[3];
    // Samba's options may have an attached value, as in `-Shost`.
    const optionPattern = password === operands[3] ? /^-/ : /^-(?:[a-zA-Z]$|[-SIUW])/;
    if (first.startsWith("-") || optionPattern.test(password?.text ?? "")) return [];
  }
  // With `*`, the program prompts for the password.
  return password && password.text !== "*"
    ? [{ index: password.index, start: 0, end: password.text.length }]
    : [];
}

/** Locates the password in Samba's `-U USER%PASSWORD`. */
function locateSambaPassword(args: readonly string[]): ArgumentSpan[] {
  return args.flatMap((text, index) => {
    const isLogon = /^(?:-U|--user=)/.test(text) || /^(?:-U|--user)$/.test(args[index - 1] ?? "");
    const start = text.indexOf("%") + 1;
    return isLogon && start > 0 ? { index, start, end: text.length } : [];
  });
}

/** Returns a function that locates the value of each switch that `pattern` matches: after its colon, or the next argument. */
export function createSwitchLocator(pattern: RegExp): (args: readonly string[]) => ArgumentSpan[] {
  return (args) =>
    args.flatMap((text, index) => {
      const name = pattern.exec(text)?.[0];
      if (name?.endsWith(":")) return { index, start: name.length, end: text.length };
      const value = name === undefined ? undefined : args[index + 1];
      const isValue = value !== undefined && !/^(?:\*|\/\/?[a-z]{1,8}|-[a-z]{1,2})$/i.test(value);
      return isValue ? { index: index + 1, start: 0, end: value.length } : [];
    });
}

/** `/p` is the password of `/u`. Without that switch it belongs to the task's command, as in `/tr msiexec /p FILE`. */
function locateTaskPasswords(args: readonly string[]): ArgumentSpan[] {
  const hasUser = args.some((text) => /^(?:\/\/?|-)u$/i.test(text));
  return createSwitchLocator(hasUser ? /^(?:\/\/?|-)r?p$/i : /^(?:\/\/?|-)rp$/i)(args);
}

export const listWindowsPrograms = (): ProgramSpec[] => [
  {
    names: ["net"],
    secrets: [
      {
        label: "password",
        locateInArguments: (args) => [...locateNetPassword(args), ...locateSambaPassword(args)],
        trigger: /\bnet(?:\.exe)?["']?[\s\\]+(?:use|rpc|ads)/,
      },
    ],
    examples: {
      "net use '\\\\nas\\files' SECRET /user:ann": "masked",
      "NET USE Z: //nas/files //user:ann SECRET //persistent:no": "masked",
      "net user ann SECRET /add": "masked",
      "net rpc user add ann SECRET": "masked",
      "net ads join -U ann%SECRET": "masked",
    },
  },
  {
    names: ["cmdkey"],
    secrets: [{ label: "password", locateInArguments: createSwitchLocator(/^\/\/?(?:password|pass|p):/i) }],
    examples: { "cmdkey /add:nas /user:ann /pass:SECRET": "masked" },
  },
  {
    names: ["schtasks"],
    risks: [{ finding: "schedules-work", arguments: ["/create"], ignoreCase: true }],
    secrets: [{ label: "password", locateInArguments: locateTaskPasswords }],
    examples: {
      "schtasks /Create /tn a": "start-up",
      "schtasks /change /tn a /ru ann /rp SECRET": "masked",
      "schtasks /query": "none",
    },
  },
];
