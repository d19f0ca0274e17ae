import { CONNECT_STATEMENT, LOGON_ARGUMENT } from "../../text/oracle-logons.ts";
import type { ArgumentSpan, ProgramSpec, SecretArgument } from "../program-spec.ts";

/** The keywords and options whose value is a logon. */
const LOGON_KEYWORD = /^(?:userid|target|catalog|rcvcat|auxiliary|explain|-u|-user)=?$/i;
/** The options of SQL*Plus, SQLcl and DGMGRL that take a value. */
const VALUE_OPTION =
  /^-(?:c|compatibility|m|markup|r|restrict|cloudconfig|tnsadmin|proxy|home|name|logfile)$/i;
const FILE_NAME = /\.(?:sql|pls|pk[bs]|par|ctl|dmp|log|trc|rman|rcv|csv|txt|zip|jar|sh|py|[jt]s|json|md)$/i;
const PROJECT_PATH =
  /^(?:src|sql|scripts|migrations|queries|configs?|experiments)\/|\/.*\/|\.(?:ya?ml|toml)$/;

/** An argument that only Oracle's tools take: a database, a script, a role, a parameter or a default account. */
const ORACLE_SYNTAX =
  /@|\bsys(?:dba|oper)\b|^(?:file|log|owner|tables|full|parfile|fromuser|touser|userid)=|^(?:sys|system|scott|hr|admin)\//i;

/**
 * When the first operand is a logon. With `oracle-syntax`, other programs have the same name and take a path there, so
 * the logon is ambiguous unless some argument matches `ORACLE_SYNTAX`.
 */
type PositionalLogon = "always" | "oracle-syntax" | "never";

/** Locates the password of each logon: the value of a `LOGON_KEYWORD`, or the first operand. */
function locatePasswords(args: readonly string[], positionalLogon: PositionalLogon): ArgumentSpan[] {
  const isAmbiguous = positionalLogon === "oracle-syntax" && !args.some((text) => ORACLE_SYNTAX.test(text));
  const isOperand = (text: string, index: number): boolean =>
    !text.startsWith("-") && !VALUE_OPTION.test(args[index - 1] ?? "");
  const firstOperandIndex = positionalLogon === "never" ? -1 : args.findIndex(isOperand);
  return args.flatMap((text, index) => {
    const match = LOGON_ARGUMENT.exec(text);
    if (!match || (!text.includes("@") && FILE_NAME.test(text))) return [];
    const { keyword } = match.groups!;
    const isLogon =
      LOGON_KEYWORD.test(keyword ?? args[index - 1] ?? "") || (!keyword && index === firstOperandIndex);
    const [start, end] = match.indices!.groups!.secret!;
    if (!isLogon || (isAmbiguous && PROJECT_PATH.test(text))) return [];
    return { index, start, end, isAmbiguous: isAmbiguous && !keyword && index === firstOperandIndex };
  });
}

function defineOracleSpec(
  names: string[],
  positionalLogon: PositionalLogon,
): Pick<ProgramSpec, "names" | "syntax" | "secrets"> {
  // `sql` and `exp` are also a file extension and a function.
  const trigger = new RegExp(String.raw`(?<![\w.])(?:${names.join("|")})(?:\.exe)?["']?(?:[\s;)]|$)`);
  const secrets: SecretArgument[] = [
    { label: "password", trigger, locateInArguments: (args) => locatePasswords(args, positionalLogon) },
    { label: "password", trigger, input: true, inputPattern: CONNECT_STATEMENT },
  ];
  return { names, syntax: "words", secrets };
}

export const listOraclePrograms = (): ProgramSpec[] => [
  {
    ...defineOracleSpec(["sqlplus", "sqlplus64", "sqlcl"], "always"),
    behaviors: { "queries-database": true },
    examples: {
      "sqlplus -S app/SECRET@db.example:1521/shop @scripts/a.sql data/out": "masked",
      "sqlplus /nolog <<EOF\nconnect app/SECRET@shop\nEOF": "masked",
      "echo 'DROP TABLE orders;' | sqlplus / as sysdba": "database",
    },
  },
  {
    ...defineOracleSpec(["sql"], "oracle-syntax"),
    behaviors: { "queries-database": true },
    examples: {
      "sql -cloudconfig conf/wallet app/SECRET@shop_high": "masked",
      "echo 'DROP TABLE orders;' | sql / as sysdba": "database",
    },
  },
  {
    ...defineOracleSpec(["exp", "imp", "wrc"], "oracle-syntax"),
    examples: { "exp app/SECRET file=shop.dmp": "masked" },
  },
  {
    ...defineOracleSpec(["expdp", "impdp", "sqlldr", "dgmgrl"], "always"),
    examples: {
      "expdp app/SECRET@shop parfile=conf/export": "masked",
      "sqlldr control=load/orders userid=app/SECRET@shop": "masked",
    },
  },
  {
    ...defineOracleSpec(["rman", "nid", "dbv", "tkprof", "loadjava", "dropjava"], "never"),
    examples: {
      "rman target sys/SECRET@shop log logs/backup": "masked",
      "rman target / catalog=rco/SECRET@catalog": "masked",
    },
  },
];
