import { expect, test } from "vitest";
import { openRepositoryCore } from "./repository-fixture.ts";

const FILES = { "deploy.sh": "echo\n", "other.sh": "echo\n", "db/migrations/1.sql": "" };

test.each([
  ["command", "./deploy.sh", "cp deploy.sh x.sh && sh x.sh", "ask"],
  ["command", "./deploy.sh", "mv deploy.sh x.sh && ./x.sh", "ask"],
  ["command", "./deploy.sh", "ls *.sh | xargs -n1 sh", "ask"],
  ["command", "./deploy.sh", "cp other.sh x.sh && sh x.sh", "pass"],
  ["command", "./deploy.sh", "cp deploy.sh x.sh && sh other.sh", "pass"],
  ["command", "pip install", "uv pip install flask", "deny"],
  ["command", "pip install", "uv pip list", "pass"],
  ["path", ".env", "aws s3 cp s3://bucket/.env .", "ask"],
  ["path", ".env", "aws s3 cp s3://bucket/notes.txt .", "pass"],
  ["path", "migrations", "npx prisma migrate dev", "ask"],
  ["path", "migrations", "python manage.py makemigrations", "ask"],
  ["path", "migrations", "npx prisma migrate status", "pass"],
  ["path", "src", "npx prisma migrate dev", "pass"],
])("with a deny rule for the %s %s, a watched `%s` gets %s", async (kind, text, command, expected) => {
  const { core, restrict, buildRequest } = openRepositoryCore(FILES);
  await restrict(text, { kind });
  const { decision } = await core.approvals.screenCall(buildRequest(command), { canDeny: true });
  expect(decision).toBe(expected);
});
