// The programs of which only a secret argument is known.
import { UNKNOWN_PROGRAM_RISKS } from "../default-risks.ts";
import type { ArgumentSpan, ProgramSpec, SecretArgument } from "../program-spec.ts";
import { createSwitchLocator } from "./windows.ts";

/** Returns the spec of programs that have only `secrets`. `example` is the arguments of a command with one. */
function defineClient(
  names: string,
  example: string,
  ...secrets: Omit<SecretArgument, "label">[]
): ProgramSpec {
  const [name] = names.split(" ");
  return {
    names: names.split(" "),
    secrets: secrets.map((secret) => ({ label: "password", ...secret })),
    risks: UNKNOWN_PROGRAM_RISKS,
    examples: {
      [example.includes(name!) ? example : `${name} ${example}`]: "masked",
      [`${name} delete shop`]: "destructive-verb",
    },
  };
}

/** Selects the argument that is `distance` after one that `verb` matches. Options before the verb do not matter. */
export function selectAfterVerb(verb: RegExp, distance = 1): Pick<SecretArgument, "locateInArguments"> {
  const locateInArguments = (args: readonly string[]): ArgumentSpan[] => {
    const verbIndex = args.findIndex((text) => verb.test(text));
    const operands = args.flatMap((text, index) =>
      index > verbIndex && !text.startsWith("-") ? { index, start: 0, end: text.length } : [],
    );
    const operand = verbIndex < 0 ? undefined : operands[distance - 1];
    if (!operand) return [];
    // An operand directly after an option may be that option's value.
    const isAmbiguous = /^-[^=]+$/.test(args[operand.index - 1]!);
    return [{ ...operand, isAmbiguous }];
  };
  return { locateInArguments };
}

export const listPasswordClients = (): ProgramSpec[] => [
  defineClient(
    "cypher-shell mongostat mongotop mongofiles mycli rabbitmqadmin couchbase-cli cbq beeline nxc",
    "-p SECRET",
    { options: ["-p"] },
  ),
  defineClient("bcp osql tsql mssql-cli ipmitool mosquitto_pub mosquitto_sub mosquitto_rr", "-P SECRET", {
    options: ["-P"],
  }),
  defineClient("redis-benchmark valkey-benchmark keydb-cli", "-a SECRET", { options: ["-a"] }),
  defineClient("snmpget snmpwalk snmpset snmpbulkwalk", "-v3 -A SECRET host", {
    options: ["-A", "-X", "-c"],
  }),
  { ...defineClient("plink pscp psftp putty", "-pw SECRET host", { options: ["-pw"] }), syntax: "words" },
  defineClient("xfreerdp xfreerdp3 wlfreerdp", "/u:ann /p:SECRET", {
    locateInArguments: createSwitchLocator(/^\/p:/),
  }),
  defineClient("lftp", "-u ann,SECRET host", { options: ["-u"], separator: "," }),
  defineClient("etcdctl", "--user root:SECRET get a", { options: ["--user"], separator: ":" }),
  defineClient(
    "skopeo buildah crane oras",
    "login -p SECRET",
    { options: ["-p"], verbs: ["login", "* login"] },
    {
      options: ["--creds", "--src-creds", "--dest-creds"],
      separator: ":",
    },
  ),
  defineClient(
    "cf",
    "login -p SECRET",
    { options: ["-p"], verbs: ["login"] },
    selectAfterVerb(/^(?:auth|create-user)$/, 2),
  ),
  defineClient(
    "rabbitmqctl",
    "add_user ann SECRET",
    selectAfterVerb(/^(?:add_user|change_password|authenticate_user)$/, 2),
  ),
  defineClient(
    "neo4j-admin grafana-cli",
    "dbms set-initial-password SECRET",
    selectAfterVerb(/^(?:set-initial|reset-admin)-password$/),
  ),
  defineClient("wandb snyk", "login SECRET", selectAfterVerb(/^(?:login|auth)$/)),
  defineClient("mc mcli", "alias set store https://s3.example ann SECRET", {
    verbs: ["alias set * * * *", "admin user add * * *"],
    operandIndex: -1,
    trigger: /\balias +set|\buser +add/,
  }),
  defineClient("wpa_passphrase", "home SECRET", { operandIndex: 1 }),
  defineClient("mosquitto_passwd", "-b users.txt ann SECRET", { withOption: ["-b"], operandIndex: -1 }),
  defineClient("smbpasswd kinit", "echo SECRET | smbpasswd -s ann", { input: true }),
];
