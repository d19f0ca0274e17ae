import { describe, expect, test } from "vitest";
import { assessRequest } from "../../../app/assessment/assess-request.ts";
import { draftCommandPattern } from "../../../app/policy/command-drafts.ts";
import { matchCommandRestriction } from "../../../app/policy/command-restrictions.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

function assessText(text) {
  const request = { subject: { kind: "shell", text } };
  const { facts } = assessRequest(request, { pathContext: {} });
  return { request, facts, textFacts: facts };
}

/** A line without indentation is a pattern. Each line below it has a result, and commands that `¦` separates. */
function parseCases({ raw: [table] }) {
  let pattern;
  return table.split("\n").flatMap((line) => {
    const [, expected, commands] = /^ +(\w+): (.*)/.exec(line) ?? [];
    if (!expected) pattern = line;
    return commands?.split(" ¦ ").map((command) => [pattern, command, expected]) ?? [];
  });
}

const TEXT_CASES = parseCases`
git push --force
  certain: git push -f ¦ git push -uf origin x ¦ git push --force-with-lease=x:1 ¦ git push origin +main
  certain: git push --mirror ¦ git push origin +HEAD:main ¦ F=--force; git push $F ¦ g\it pu"sh" '-'f
  certain: A="push -f"; git $A ¦ G=git; $G push -f ¦ eval "git push -f" ¦ bash -c 'git push -f' ¦ ssh a git push -f
  certain: docker exec web git push -f ¦ ls | xargs git push -f ¦ mytool run -- git push -f ¦ git push -f origin $B
  certain: git -c alias.p='push -f' p ¦ git -c alias.p='!git push' p -f ¦ git -c alias.a=b -c alias.b=push a -f
  certain: node -e 'require("child_process").execSync("git push -f")' ¦ git push {-f,origin}
  certain: python3 -c 'import subprocess; subprocess.run(["git", "push", "-f"])'
  possible: git push $FLAGS ¦ git $(cat a) ¦ $GIT push -f ¦ $(which git) push -f ¦ $TOOL push -f ¦ git pf
  possible: git push --$MODE ¦ cat a | xargs git push ¦ git status; ( ¦ eval "$(echo git | cat - a)"
  possible: ruby -e 'system "git", "push", "-f"' ¦ F=-q; test -f a && F=-f; git push $F
  none: git push ¦ git push --force-if-includes ¦ echo git push --force ¦ git commit -m 'git push --force'
  none: grep -r "git push --force" . ¦ git stash push -f ¦ git commit -m "$(cat a)" ¦ git log $RANGE ¦ git fetch -f
  none: eval "$(ssh-agent)"; git status ¦ $EDITOR a; git status ¦ git push origin "fix/$NAME" ¦ git -c alias.p=pull p -f
git push
  possible: /usr/lib/git-core/git-push -f ¦ git subtree push -P a origin b ¦ git send-pack ../a main
  none: git subtree split -P a ¦ git-lfs status
git push --force origin
  certain: git push origin main -f
  none: git push -f fork
git push origin +main
  certain: git push -f origin main
  none: git push origin main ¦ git push origin +dev main
git push origin main
  certain: git push origin x:main ¦ git push origin refs/heads/main ¦ git push origin dev main ¦ git push --all origin
  certain: git push origin :main ¦ git push -u origin HEAD:refs/heads/main ¦ git push --mirror origin
  possible: git push ¦ git push origin HEAD ¦ git push origin $B ¦ for b in main dev; do git push origin $b; done
  none: git push origin main-fix ¦ git push origin main:feature ¦ git push fork main ¦ git push origin --tags
  none: for b in a b; do git push origin $b; done ¦ git pull origin main ¦ git push origin fix/main ¦ git push -f fork --all
git push --delete
  certain: git push origin :old ¦ git push -d origin old ¦ git push --mirror ¦ git push --prune origin
  none: git push origin a:old
git commit --no-verify
  certain: git commit -nm x ¦ git commit --no-veri
  none: git commit -m -n ¦ git commit -mn ¦ git push -n
git push --no-verify
  none: git push -n
git branch -D
  certain: git branch -D x ¦ git branch --delete --force x ¦ git branch -df x
  none: git branch -d x
git add -A
  certain: git add --all ¦ git stage -A
git stash drop
  certain: git stash drop -q
  none: git stash push drop
rm -rf
  certain: rm -r -f a ¦ rm -fR a ¦ rm --recursive --force a ¦ rm --rec --forc a ¦ find . -exec rm -rf {} +
  possible: rm $A ¦ rm "$A" b ¦ find . -printf %f | xargs rm
  none: find . -name a | xargs rm -f
  none: rm -f "$A" ¦ rm -f a ¦ rm -f -- -r ¦ rm -f "$D/a" ¦ rm -f *.log ¦ find . -exec rm -f {} + ¦ T=$(mktemp); rm -f $T
rm data/shop.db
  certain: rm ./data/shop.db ¦ rm data/{shop,a}.db
  possible: rm data/*.db ¦ rm data/sho?.db ¦ rm "$D/shop.db" ¦ find data | xargs rm
  none: rm data/*.log
sudo rm -rf
  certain: sudo rm -fr a
  none: rm -rf a ¦ sudo rm a
npm install
  certain: npm i a ¦ npm add a ¦ npm isntall ¦ npm --prefix web i ¦ npm --fund false i ¦ rtk npm i ¦ npm.cmd i
  none: npm run install-hooks ¦ npm run install ¦ npm uninstall a ¦ npm view install ¦ pnpm install
  possible: npm it ¦ npm cit ¦ node /usr/lib/npm/bin/npm-cli.js install ¦ npm pkg set scripts.x='date && npm i' && npm run x
  none: npm pkg set scripts.x=tsc ¦ node /usr/lib/npm/bin/npm-cli.js view a
npm i -g
  certain: npm install --global a
  none: npm install a
npm publish
  certain: npm publ
npm test
  certain: npm t ¦ npm run test ¦ npm run-script test
  none: npm run test:unit ¦ npm run lint test
npm test*
  certain: npm test
yarn build
  certain: yarn run build ¦ yarn --mutex file build
  possible: yarn "$TASK"
yarn install
  certain: yarn ¦ yarn --frozen-lockfile
  none: yarn --version ¦ yarn build
yarn
  certain: yarn build
pnpm add
  certain: pnpm i a
  none: pnpm install
eslint --fix
  certain: npx eslint --fix . ¦ yarn eslint --fix ¦ pnpm exec eslint . --fix
pip install
  certain: pip3 install a ¦ python3 -m pip install a ¦ uv run pip install a
python -m pip install
  certain: pip3 install a
  none: python -m venv install
cargo build --release
  certain: cargo b -r ¦ cargo +nightly build --release
  none: cargo test build --release
docker rm
  certain: docker container rm a ¦ docker container remove a
  none: docker image rm a ¦ docker run --rm a ¦ docker run a rm b
docker-compose down -v
  certain: docker compose -f a.yml down --volumes
  none: docker compose down
kubectl delete namespace
  certain: kubectl delete ns a ¦ kubectl -n a delete ns/a
  none: kubectl get ns ¦ kubectl delete pod a
kubectl delete -n prod
  certain: kubectl --namespace=prod delete pod a ¦ kubectl delete pod a -nprod ¦ kubectl delete -n=prod pod a
  none: kubectl delete -n dev pod prod
kubectl delete --force
  none: kubectl delete -f a.yml
curl -X POST
  certain: curl -XPOST a ¦ curl --request=POST a ¦ curl -sX post a ¦ curl -d x a ¦ curl --json x a ¦ curl -F x=1 a
  possible: curl -X "$M" a ¦ curl $ARGS
  none: curl a ¦ curl -X GET a ¦ curl -G -d x a ¦ curl -X PUT -d x a ¦ curl "$HOST/a" ¦ curl -s "$URL" ¦ curl -X GET $URL ¦ curl -H "A: $B" a
gh api -X POST
  certain: gh api a -f b=1 ¦ gh api --method POST a ¦ gh api -XPOST a
  none: gh api a ¦ gh api -X GET a -f b=1
gh pr merge
  certain: gh -R a/b pr merge 1
  none: gh pr list --search merge ¦ gh pr create --body "$(cat a)"
make deploy
  certain: make lint deploy ¦ gmake -j4 A=1 deploy ¦ rtk make deploy ¦ mytool -c 'make lint; make deploy'
  none: make -C deploy ¦ make deploy-docs ¦ man make deploy
gradle publish
  certain: ./gradlew clean publish
  none: gradle build -x publish
mvn deploy
  certain: mvn clean deploy
rake db:drop
  certain: bundle exec rake a db:drop
just deploy
  certain: just lint deploy
mytool deploy --env prod
  certain: mytool deploy --env=prod ¦ mytool --env prod deploy
  none: mytool deploy --env dev
mytool --env=prod
  certain: mytool a --env prod
  none: mytool --env=dev
./deploy.sh
  certain: bash deploy.sh ¦ source deploy.sh ¦ . ./deploy.sh ¦ sh < deploy.sh ¦ cat deploy.sh | sh ¦ /a/deploy.sh
  certain: cd scripts && ./deploy.sh ¦ S=deploy.sh; sh $S ¦ sh "$D/deploy.sh"
  possible: sh ./dep*.sh ¦ for f in *.sh; do bash $f; done ¦ find . -name deploy.sh -exec sh {} + ¦ eval "$(cat deploy.sh)"
  none: sh "$SCRIPT" ¦ sh test*.sh ¦ cat deploy.sh ¦ bash -n deploy.sh ¦ chmod +x deploy.sh ¦ shellcheck deploy.sh ¦ git add deploy.sh
bash deploy.sh prod
  certain: ./deploy.sh prod ¦ sh scripts/deploy.sh prod
  none: ./deploy.sh dev
terraform
  certain: rtk terraform plan
  possible: mytool terraform
  none: brew install terraform ¦ which terraform ¦ cd terraform
`;

describe("without a disk", () => {
  test.each(TEXT_CASES)("the pattern %j and %j: %s", (pattern, command, expected) =>
    expect(matchCommandRestriction(pattern, assessText(command))).toBe(expected),
  );

  test("the expanded arguments stay in proportion to the command, and those past the limit may match", () => {
    const analyzed = assessText(`A="${"a ".repeat(1000)}"; F=-f; ${"ls $A; ".repeat(1000)} git push $F`);
    expect(analyzed.facts.invocations.flatMap(({ args }) => args).length).toBeLessThan(100_000);
    expect(matchCommandRestriction("git push --force", analyzed)).toBe("possible");
  });

  test("a drafted pattern matches its request", () => {
    for (const [, command] of TEXT_CASES) {
      const analyzed = assessText(command);
      const pattern = draftCommandPattern(analyzed.facts.invocations);
      expect.soft(matchCommandRestriction(pattern, analyzed), `${pattern} from ${command}`).toBe("certain");
    }
  });
});

const FILES = {
  Makefile: "all: release\nrelease: deploy\n\tdate\ndeploy:\n\tdate\nlint:\n\tdate\n",
  "package.json": JSON.stringify({
    scripts: { ship: "run-s deploy", deploy: "date", prebuild: "date", build: "date" },
  }),
  "push.sh": 'git push "$@"\n',
};
const SETUP = `git remote add origin https://example.invalid/a.git; git branch demo
  git config alias.pf 'push --force'; git config alias.st status; git config alias.ship '!git fetch && git pf'
  git config alias.sync '!git fetch && git push -f'; git config remote.backup.url ../b; git config remote.backup.push +main`;

test.each(parseCases`
git push origin main
  deny: git push ¦ git push -u origin HEAD ¦ git push origin @ ¦ git push origin $(git branch --show-current)
  none: git switch demo && git push origin HEAD ¦ git switch -c new && git push ¦ git push backup
git push --force
  deny: git pf ¦ git sync ¦ git push backup ¦ sh push.sh -f ¦ sh push.sh origin main -f
  possible: git config alias.x "$A"; git x ¦ git ship ¦ git config remote.origin.push +main; git push
  none: git st ¦ git unknown ¦ git push origin "$(git branch --show-current)" ¦ sh push.sh origin main ¦ sh push.sh
make deploy
  deny: make release ¦ make
  none: make lint
push.sh
  deny: sh pu*.sh
make all
  deny: make
npm run deploy
  deny: npm run ship ¦ yarn deploy
  none: npm run build
npm run prebuild
  deny: npm run build
npm
  none: pnpm run build
`)("in a repository, the pattern %j and %j: %s", async (pattern, command, expected) => {
  const { restrict, runShell, decide } = openRepositoryCore(FILES);
  runShell(SETUP);
  await restrict(pattern);
  const { decision, hint } = await decide(command);
  expect(decision === "deny" ? decision : hint?.includes("may apply") ? "possible" : "none").toBe(expected);
});

test("a possible match interrupts a watched agent, and is never denied", async () => {
  const { core, restrict, buildRequest } = openRepositoryCore();
  const screenCall = (command) => core.approvals.screenCall(buildRequest(command), { canDeny: true });
  expect(await screenCall("npm $VERB")).toEqual({ decision: "pass" });
  await restrict("npm ls");
  expect(await screenCall("npm $VERB")).toEqual({ decision: "ask" });
  expect(await screenCall("npm view $NAME")).toEqual({ decision: "pass" });
  expect(await screenCall("npm list")).toMatchObject({ decision: "deny" });
});
