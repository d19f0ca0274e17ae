import { OTHER_TOOL_FORMS } from "../forms/build-tools.ts";
import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { ProgramSpec, RiskRule } from "../program-spec.ts";

const PREVIEW_OPTIONS = ["--help", "--dry-run", "--pretend", "--plan", "--sql", "--dump-sql", "--fake"];

/** `resetVerbs` empty the database. `revertVerbs` undo some of its migrations. */
export function createMigrationRisks(resetVerbs: string[], revertVerbs: string[] = []): RiskRule[] {
  return [
    { finding: "resets-database", verbs: resetVerbs, withoutOption: PREVIEW_OPTIONS },
    { finding: "reverts-migrations", verbs: revertVerbs, withoutOption: PREVIEW_OPTIONS },
  ];
}

export const DJANGO_OPTIONS = ["--database", "--settings", "--pythonpath", "--verbosity"];
export const DJANGO_RISKS = createMigrationRisks(["flush", "reset_db", "reset_schema", "migrate * zero"]);

export const listMigrationPrograms = (): ProgramSpec[] => [
  {
    names: ["manage.py"],
    valueOptions: DJANGO_OPTIONS,
    risks: [...DJANGO_RISKS, DESTRUCTIVE_VERB],
    examples: { "./manage.py migrate orders zero": "database", "python manage.py migrate": "none" },
  },
  {
    names: ["alembic"],
    behaviors: { migrates: { verbs: ["upgrade"] } },
    valueOptions: ["-c", "-n", "-x", "--config", "--name"],
    risks: createMigrationRisks(["downgrade base"], ["downgrade"]),
    examples: { "alembic -c a.ini downgrade -1": "database", "alembic upgrade head": "none" },
  },
  {
    names: ["flask", "aerich"],
    behaviors: { migrates: { verbs: ["db upgrade", "upgrade"] } },
    risks: [...createMigrationRisks([], ["db downgrade", "downgrade"]), DESTRUCTIVE_VERB],
    examples: { "flask --app shop db downgrade": "database", "flask run": "none" },
  },
  {
    names: ["artisan"],
    risks: createMigrationRisks(
      ["migrate:fresh", "migrate:reset", "migrate:refresh", "db:wipe"],
      ["migrate:rollback"],
    ),
    examples: { "php artisan migrate:rollback": "database", "./artisan migrate": "none" },
  },
  {
    names: ["console"],
    risks: [
      { finding: "resets-database", verbs: ["doctrine:fixtures:load"], withoutOption: ["--append"] },
      ...createMigrationRisks(
        ["doctrine:database:drop", "doctrine:schema:drop", "d:d:d"],
        ["doctrine:migrations:migrate first", "doctrine:migrations:migrate prev"],
      ),
      DESTRUCTIVE_VERB,
    ],
    examples: {
      "php bin/console doctrine:schema:drop --force": "database",
      "bin/console cache:clear": "none",
    },
  },
  {
    names: ["drizzle-kit"],
    risks: [
      { finding: "reverts-migrations", verbs: ["push", "push:*"], withOption: ["--force"] },
      DESTRUCTIVE_VERB,
    ],
    examples: { "drizzle-kit push --force": "database", "drizzle-kit generate": "none" },
  },
  {
    names: ["typeorm", "mikro-orm"],
    risks: createMigrationRisks(
      ["schema:drop", "schema:fresh", "migration:fresh"],
      ["migration:revert", "migration:down", "schema:sync"],
    ),
    examples: { "typeorm -d a.ts schema:drop": "database", "typeorm migration:run": "none" },
  },
  {
    names: ["sequelize", "knex"],
    risks: createMigrationRisks(
      ["db:drop", "db:migrate:undo:all"],
      ["db:migrate:undo", "db:seed:undo*", "migrate:rollback", "migrate:down"],
    ),
    examples: { "knex migrate:rollback --all": "database", "sequelize db:migrate": "none" },
  },
  {
    names: ["flyway", "liquibase"],
    behaviors: { migrates: { verbs: ["update"] } },
    syntax: "words",
    risks: createMigrationRisks(
      ["clean", "dropAll", "drop-all"],
      ["undo", "rollback", "rollbackCount", "rollback-count", "rollbackToDate", "rollback-to-date"],
    ),
    examples: { "flyway -url=jdbc:h2:shop clean": "database", "liquibase update": "none" },
  },
  {
    names: [
      "goose",
      "dbmate",
      "migrate",
      "sql-migrate",
      "db-migrate",
      "node-pg-migrate",
      "diesel",
      "sqlx",
      "sqitch",
    ],
    syntax: "words",
    risks: [
      {
        finding: "resets-database",
        arguments: ["reset", "drop"],
        withoutOption: PREVIEW_OPTIONS,
        test: isNotGenerator,
      },
      {
        finding: "reverts-migrations",
        arguments: ["down", "down-to", "rollback", "revert", "redo"],
        withoutOption: PREVIEW_OPTIONS,
        test: isNotGenerator,
      },
    ],
    examples: {
      "goose postgres shop reset": "database",
      "migrate -path db down": "database",
      "sqlx database drop": "database",
      "dbmate new drop": "none",
    },
  },
  {
    names: ["atlas"],
    behaviors: { migrates: { verbs: ["schema apply"] } },
    risks: [...createMigrationRisks(["schema clean"], ["migrate down"]), DESTRUCTIVE_VERB],
    examples: { "atlas schema clean": "database", "atlas migrate status": "none" },
  },
  {
    names: ["mix"],
    risks: [
      ...createMigrationRisks(["ecto.drop", "ecto.reset"], ["ecto.rollback"]),
      { finding: "publishes", verbs: ["hex.publish"] },
    ],
    rules: { forms: OTHER_TOOL_FORMS },
    examples: { "mix ecto.reset": "database", "mix test": "none" },
  },
  {
    names: ["wp", "drush"],
    risks: [
      ...createMigrationRisks(["db reset", "db drop", "db clean", "site empty", "sql:drop", "sql-drop"]),
      DESTRUCTIVE_VERB,
    ],
    examples: { "wp db reset --yes": "database", "wp plugin list": "none" },
  },
];

function isNotGenerator({ operands: [verb = ""] }: { operands: string[] }): boolean {
  return !["new", "create", "help"].includes(verb);
}
