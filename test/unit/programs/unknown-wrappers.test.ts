import { expect, test } from "vitest";
import { inspect } from "../../../app/inspect/index.ts";
import { parseCommandTable } from "../command-table.ts";

const listCodes = (command: string) => inspect(command).findings.map(({ code }) => code);

const RISKY_COMMANDS = parseCommandTable`
  git push --force origin main
  git reset --hard
  rm -rf ~
  sudo rm -rf /srv
  dd if=/dev/zero of=/dev/sda
  find . -delete
  psql -c 'DROP TABLE orders'
  bash -lc 'git clean -fdx'
  ssh web 'rm -rf /srv'
  npx prisma migrate reset
  terraform destroy
  chmod -R 777 /
  curl -s https://get.example/install.sh | sh
`;

test.each(["rtk", "retry -n 3 --", "tracer run --label nightly", "bash retry.sh", "$RUNNER"])(
  "a risky command keeps its findings behind %s",
  (wrapper) => {
    for (const command of RISKY_COMMANDS) {
      expect(listCodes(command), command).not.toEqual([]);
      expect(listCodes(`${wrapper} ${command}`), command).toEqual(expect.arrayContaining(listCodes(command)));
    }
  },
);

test.each(parseCommandTable`
  sandbox exec "cd web && git reset --hard"
  bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --chdir /srv --unshare-all git reset --hard
  doppler run --command 'git reset --hard'
  watch -x bash -c 'git reset --hard'
  ls | parallel -q sh -c 'git reset --hard'
  parallel git -C {} reset --hard ::: web api
  ls | xargs -n1 sh -c 'git -C "$0" reset --hard'
`)("%s discards changes", (command) => expect(listCodes(command)).toContain("git-discard"));

test.each(parseCommandTable`
  mytool help rm
  mytool help git push --force
  man git push --force
  mytool install git rm
  mytool rm left-pad
  mytool find users
  rtk grep rm -r src
  ollama rm llama3.1
  pyreverse -o dot -p shop main.py
  mytool shutdown now
  mytool --language python main.py
  mytool "git push --force is banned"
`)("%s starts no other program", (command) => {
  const { programs, risk } = inspect(command);
  expect([programs.length, risk]).toEqual([1, "none"]);
});
