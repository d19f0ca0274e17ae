import { PLAIN_TARGET_FORMS } from "../forms/tasks.ts";
import { OTHER_TOOL_FORMS } from "../forms/build-tools.ts";
import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { Effect, ProgramSpec, RiskRule } from "../program-spec.ts";
import { DJANGO_OPTIONS, DJANGO_RISKS } from "./migrations.ts";
import { selectAfterVerb } from "./password-clients.ts";
import { GENERATOR_FORCES_OVERWRITE } from "./scaffolding.ts";

const EXACT_ONLY = { requiresExactRule: true } as const;
const HOST_OPTION: Effect = { access: "contact", options: ["-h", "--host"] };
const CONNECTION_URL: Effect = { access: "contact", operands: "arguments", format: "url" };
const SERVER_CLIENT = { "queries-database": true, "prints-response": true } as const;
const RAILS_RESET: RiskRule = {
  finding: "resets-database",
  arguments: [
    "db:drop*",
    "db:reset*",
    "db:purge*",
    "db:schema:load*",
    "db:migrate:reset*",
    "db:truncate_all",
    "db:seed:replant",
    "db:structure:load*",
  ],
};
const RAILS_ROLLBACK: RiskRule = {
  finding: "reverts-migrations",
  arguments: ["db:rollback*", "db:migrate:down*", "db:migrate:redo*", "VERSION=0"],
};
const MYSQL_OPTIONS = ["-e", "-D", "-P", "-u", "--execute", "--database", "--port", "--user"];
const MYSQL_PASSWORD = {
  attachedValueOptions: ["-p"],
  switches: ["--password"],
  secrets: [{ label: "password", options: ["-p"] }],
} as const;
const POSTGRES_OPTIONS = ["-d", "-f", "-p", "-U", "--dbname", "--file", "--port", "--username"];

export const listDatabasePrograms = (): ProgramSpec[] => [
  {
    names: ["psql"],
    sqlFileOptions: ["-f", "--file"],
    valueOptions: [...POSTGRES_OPTIONS, "-c", "-o", "-v", "--command", "--output"],
    switches: ["--password"],
    effects: [HOST_OPTION, CONNECTION_URL],
    behaviors: SERVER_CLIENT,
    rules: EXACT_ONLY,
    examples: { "psql -c 'DROP DATABASE shop'": "destroys-data", "psql -c 'SELECT 1'": "none" },
  },
  {
    names: ["pg_dump"],
    valueOptions: POSTGRES_OPTIONS,
    effects: [HOST_OPTION, { access: "write", options: ["-f", "--file"] }],
    behaviors: { "replaces-content": true },
    examples: { "pg_dump -h db.example shop": "none" },
  },
  {
    names: ["pg_restore"],
    valueOptions: POSTGRES_OPTIONS,
    effects: [HOST_OPTION],
    risks: [{ finding: "resets-database", withOption: ["-c", "--clean"] }],
    examples: { "pg_restore --clean a.dump": "database", "pg_restore --list a.dump": "none" },
  },
  {
    names: ["dropdb"],
    risks: [{ finding: "drops-database" }],
    examples: { "dropdb shop": "destroys-data", "dropdb --help": "none" },
  },
  {
    names: ["mysql", "mariadb"],
    valueOptions: MYSQL_OPTIONS,
    effects: [HOST_OPTION, CONNECTION_URL],
    behaviors: SERVER_CLIENT,
    rules: EXACT_ONLY,
    ...MYSQL_PASSWORD,
    examples: {
      "mysql -uroot -pSECRET shop": "masked",
      "mysql -e 'DELETE FROM orders'": "database",
      "mysql -e 'SHOW TABLES'": "none",
    },
  },
  {
    names: [
      "mysqldump",
      "mysqlimport",
      "mysqlcheck",
      "mysqlshow",
      "mysqlpump",
      "mysqlslap",
      "mysqlsh",
      "mariadb-dump",
    ],
    valueOptions: MYSQL_OPTIONS,
    effects: [HOST_OPTION, { access: "write", options: ["--result-file"] }],
    behaviors: { "replaces-content": true },
    ...MYSQL_PASSWORD,
    examples: { "mysqldump -pSECRET shop": "masked", "mysqldump -u app shop": "none" },
  },
  {
    names: ["mysqladmin", "mariadb-admin"],
    valueOptions: MYSQL_OPTIONS,
    effects: [HOST_OPTION],
    risks: [{ finding: "drops-database", arguments: ["drop"] }],
    ...MYSQL_PASSWORD,
    secrets: [...MYSQL_PASSWORD.secrets, { label: "password", ...selectAfterVerb(/^password$/) }],
    examples: {
      "mysqladmin -pSECRET status": "masked",
      "mysqladmin drop shop": "destroys-data",
      "mysqladmin status": "none",
    },
  },
  {
    names: ["redis-cli", "valkey-cli"],
    valueOptions: ["-n", "-p", "-u"],
    effects: [HOST_OPTION],
    behaviors: SERVER_CLIENT,
    rules: EXACT_ONLY,
    secrets: [
      { label: "password", options: ["-a", "--pass"] },
      { label: "password", verbs: ["auth"], ignoreCase: true, operandIndex: -1 },
      { label: "password", input: true, inputPattern: /^auth +(?:\S+ +)?(?<secret>\S+)\r?$/dgim },
      { label: "password", verbs: ["acl setuser"], ignoreCase: true, operandIndex: "all", separator: ">" },
    ],
    examples: {
      "redis-cli -a SECRET ping": "masked",
      "redis-cli flushall": "destroys-data",
      "redis-cli ping": "none",
    },
  },
  {
    names: ["mongo", "mongosh"],
    valueOptions: ["-u", "--eval", "--port", "--username"],
    effects: [HOST_OPTION, CONNECTION_URL],
    behaviors: SERVER_CLIENT,
    rules: EXACT_ONLY,
    secrets: [{ label: "password", options: ["-p", "--password"] }],
    examples: {
      "mongosh -u app -p SECRET": "masked",
      "mongosh --eval 'db.dropDatabase()'": "destroys-data",
      "mongosh --eval 'db.stats()'": "none",
    },
  },
  {
    names: ["sqlite3", "duckdb"],
    aliases: ["sqlite"],
    behaviors: { "queries-database": true },
    rules: EXACT_ONLY,
    examples: { "sqlite3 shop.db 'DROP TABLE orders'": "database", "sqlite3 shop.db .tables": "none" },
  },
  {
    names: ["bq", "cockroach", "clickhouse-client", "snowsql"],
    risks: [{ finding: "deletes-cloud-resource", verbs: ["rm"] }],
    behaviors: { "queries-database": true },
    examples: { "bq query 'DROP TABLE shop.orders'": "database", "bq ls": "none" },
  },
  {
    names: ["cqlsh"],
    behaviors: { "queries-database": true },
    secrets: [{ label: "password", options: ["-p"] }],
    examples: { "cqlsh -u app -p SECRET": "masked", "cqlsh -e 'DROP TABLE shop.orders'": "database" },
  },
  {
    names: ["influx"],
    valueOptions: ["-b", "-n", "-o"],
    secrets: [{ label: "secret", options: ["-t"] }],
    risks: [{ finding: "drops-database", verbs: ["bucket delete"] }],
    examples: {
      "influx bucket delete -n metrics": "destroys-data",
      "influx bucket list -t SECRET": "masked",
      "influx bucket list": "none",
    },
  },
  {
    names: ["sqlcmd"],
    behaviors: { "queries-database": true },
    secrets: [{ label: "password", options: ["-P"] }],
    examples: { "sqlcmd -U sa -P SECRET": "masked", "sqlcmd -Q 'DROP TABLE orders'": "database" },
  },
  {
    names: ["mongodump", "mongorestore", "mongoexport", "mongoimport"],
    risks: [{ finding: "resets-database", withOption: ["--drop"] }],
    secrets: [{ label: "password", options: ["-p"] }],
    examples: { "mongodump -u app -p SECRET": "masked", "mongorestore --drop dump": "database" },
  },
  {
    names: ["prisma"],
    risks: [
      { finding: "resets-database", verbs: ["migrate reset"] },
      { finding: "resets-database", withOption: ["--force-reset", "--accept-data-loss"] },
    ],
    examples: { "prisma migrate reset": "database", "prisma generate": "none" },
  },
  {
    names: ["rails"],
    risks: [RAILS_RESET, RAILS_ROLLBACK, GENERATOR_FORCES_OVERWRITE],
    rules: { forms: OTHER_TOOL_FORMS },
    examples: { "rails db:drop": "database", "rails db:migrate": "none" },
  },
  {
    names: ["rake"],
    spellings: { takesSeveralGoals: true },
    risks: [RAILS_RESET, RAILS_ROLLBACK],
    rules: {
      forms: PLAIN_TARGET_FORMS,
      manifestNames: ["Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb"],
    },
    examples: { "rake db:reset": "database", "rake test": "none" },
  },
  {
    names: ["django-admin"],
    valueOptions: DJANGO_OPTIONS,
    risks: DJANGO_RISKS,
    examples: { "django-admin flush": "database", "django-admin check": "none" },
  },
  {
    names: ["supabase"],
    risks: [
      { finding: "resets-database", verbs: ["db reset"] },
      { finding: "reverts-migrations", verbs: ["migration down"] },
      DESTRUCTIVE_VERB,
    ],
    examples: { "supabase db reset": "database", "supabase status": "none" },
  },
];
