// Pairs of a command for which `Commands like this` is saved, and a later command.
import { parseCommandTable } from "../command-table.ts";

const parsePairs = (table: string[]) => table.map((line) => line.split(" ⇒ ") as [string, string]);

export const PROJECT_FILES = {
  "a.txt": "",
  ".env": "",
  "docs/guide.md": "",
  "src/main.ts": "",
  "app/[id]/page.tsx": "",
  "web/package.json": "",
  "live.example.com": "",
  "scripts/check.sh": "",
  "node_modules/.bin/vitest": "",
  "node_modules/.bin/git": "",
  ".venv/bin/python": "-> /bin/sh",
  gradlew: "",
  "vendored/.git/HEAD": "",
  "vendored/a.txt": "",
  "bare/HEAD": "",
  out: "-> ../outside",
  "innocent.txt": "-> .env",
};

export const ALLOWED = parsePairs(parseCommandTable`
  ls docs ⇒ cat a.txt
  git log --oneline ⇒ timeout 5 git log --oneline -5
  git log --oneline ⇒ nice -n 10 git -C src log --oneline
  echo hi ⇒ echo hello there
  git commit -m one ⇒ git add -A && git commit -am "fix: read /etc/hosts"
  git commit -m one ⇒ git -C src commit -q -m "$(cat <<'EOF'⏎fix: keep $(this) (and "that")⏎EOF⏎)"
  git commit -m one ⇒ git commit -F - <<'EOF'⏎fix: $HOME⏎EOF⏎git add a.txt
  git add a.txt ⇒ git add 'app/[id]/page.tsx' docs/*.md
  git commit --amend -m one ⇒ git commit --amend -m two
  git fetch ⇒ git fetch --prune origin && git checkout -b fix/cart origin/main
  git push ⇒ cd src && git push -q
  npm test ⇒ cd web && npm run test:unit 2>&1 | tail -40
  npm test ⇒ time npm run lint || true
  npm test ⇒ npm test -- -t cart src/main.test.ts; echo "exit: $?"; sleep 1
  npm test ⇒ pnpm --filter @shop/web build | grep -i error | head -5
  npm test ⇒ make -j8 lint test
  npm test ⇒ npx vitest run src/main.test.ts --reporter=verbose
  npm test ⇒ tsc --noEmit -p web
  npm test ⇒ prettier --check 'src/**/*.{ts,tsx}'
  npm test ⇒ ./gradlew :app:test --tests CartTest
  npm run dev ⇒ npm run dev 2>&1 | head
  npm run db:generate ⇒ timeout 60 npm run db:generate
  npm run format ⇒ eslint --fix src
  pytest ⇒ python3 -m pytest -xvs tests/test_b.py::test_one
  pytest ⇒ uv run python -m pytest -k "cart and not slow"
  pytest ⇒ .venv/bin/python -m mypy src
  pytest ⇒ poetry run ruff check .
  pytest --co tests/a.py ⇒ pytest --co -q tests/b.py
  bundle exec rspec spec/a_spec.rb ⇒ bundle exec rspec spec/b_spec.rb:12
  deno test tests/a.test.ts ⇒ deno test tests/b.test.ts
  bun run build ⇒ bun test src
  go test ./... ⇒ go test -tags=integration -run 'TestA|TestB' -count=1 ./src/...
  NODE_ENV=test pytest tests/a.py ⇒ env NODE_ENV=test pytest tests/b.py
  RUST_BACKTRACE=1 cargo test cart ⇒ RUST_BACKTRACE=1 cargo test orders::tests -- --nocapture
  gh pr view 12 --json title ⇒ gh -R acme/shop issue list --json title,body --jq '.[].title'
  gh pr view 12 ⇒ gh api repos/acme/shop/pulls/2/comments --paginate
  gh pr comment 12 --body one ⇒ gh pr comment 13 --body "two words"
  gh api repos/a/b/pulls/1/comments/2/replies -f body=x ⇒ gh api repos/a/b/pulls/3/comments/4/replies -f body="y z"
  mkdir -p src/a ⇒ mkdir -p docs/b/c
  mytool show ENG-12 ⇒ mytool show ENG-13 ENG-14 --json
  mytool build a.txt ⇒ mytool build src/main.ts
  bash scripts/check.sh ⇒ bash scripts/check.sh | tail -3
`);

export const ASKED = parsePairs(parseCommandTable`
  mytool server stop scratch.example.com ⇒ mytool server stop live.example.com
  mytool deploy a.txt ⇒ mytool deploy docs/guide.md
  mytool build a.txt ⇒ mytool build live.example.com
  mytool build a.txt ⇒ mytool build
  mytool stop 12 ⇒ mytool stop 13
  mytool status 12 ⇒ mytool status set-default
  mytool show 12 ⇒ mytool show id_ed25519
  mytool sync --dry-run ⇒ mytool sync
  mytool sync ⇒ mytool sync --quiet
  mytool sync ⇒ echo y | mytool sync
  mytool sync ⇒ mytool sync <<< y
  bq rm scratch.tmp ⇒ bq rm sales.orders
  pytest --co ⇒ pytest
  pytest --fixtures ⇒ pytest
  pytest --setup-plan -q ⇒ pytest -q
  tsc --noEmit ⇒ tsc
  cargo test --no-run ⇒ cargo test
  jest --listTests ⇒ jest
  make -n test ⇒ make test
  git commit --short ⇒ git commit
  git add -n . ⇒ git add .
  git fetch --dry-run ⇒ git fetch
  prettier --check src ⇒ prettier --write src
  cargo fmt --check ⇒ cargo fmt
  gofmt -l . ⇒ gofmt -l -w .
  npm run lint ⇒ npm run lint -- --fix
  npm run lint ⇒ npm run lint:fix
  prettier --write src ⇒ prettier --write '{../other,src}/*.js'
  prettier --write src ⇒ prettier --write '{/etc,src}/*.js'
  prettier --write src ⇒ prettier --write '{.,x}{.,y}/*.js'
  prettier --write src ⇒ prettier --write '[.][.]/*.js'
  prettier --write src ⇒ prettier --write '@(..)/*.js'
  prettier --write src ⇒ prettier --write '{out,src}/*.js'
  prettier --write src ⇒ prettier --write 'o*/deep/*.txt'
  prettier --write src ⇒ prettier --write vendored
  npm test ⇒ npm run release
  npm test ⇒ npm run build:deploy
  npm test ⇒ npm run build deploy
  npm test ⇒ npm -t publish test
  npm test ⇒ npm test --script-shell=./scripts/check.sh
  npm test ⇒ npm test --prefix web
  npm test ⇒ npm test -t ../outside/a.js
  npm test ⇒ npm test -- -toolexec ./scripts/check.sh
  npm test ⇒ npm test | tee src/main.ts
  npm test ⇒ npm test | grep -r KEY
  npm test ⇒ npm test | cat a.txt
  npm test ⇒ npm test; tail
  npm test ⇒ npm test; printf -v PATH x
  npm test ⇒ echo hi
  npm test ⇒ cd out && npm test
  npm test ⇒ cd vendored && npm test
  npm test ⇒ true || cd web; npm test
  npm test ⇒ env cd web; npm test
  npm test ⇒ env -C .. npm test
  npm test ⇒ npx jest
  npm test ⇒ npx vitest@latest run
  npm test ⇒ npx -p other vitest run
  npm test ⇒ vitest init browser
  npm test ⇒ vitest run --reporter ./src/main.ts
  npm test ⇒ node scripts/check.sh --test
  npm test ⇒ make test install
  npm test ⇒ make test CC=./scripts/check.sh
  npm test ⇒ just test deploy
  npm test ⇒ mise run test ::: dev
  npm test ⇒ cmake --build src -- install
  npm test ⇒ go test -exec ./scripts/check.sh ./...
  npm test ⇒ go test example.com/other
  npm test ⇒ go build -o src/main.ts .
  npm test ⇒ cargo test --config build.rustc=x
  npm run dev ⇒ cd web && npm run dev
  pytest ⇒ pytest -p plugin
  pytest ⇒ pytest --basetemp=src
  pytest ⇒ pytest @a.txt
  pytest ⇒ pytest -k @a.txt
  pytest ⇒ pytest -- -k ../outside
  pytest ⇒ python -m http.server
  pytest ⇒ python -m unittest os.abort
  pytest ⇒ uv run --with other pytest
  pytest ⇒ NODE_ENV=test pytest
  NODE_ENV=test pytest ⇒ pytest
  NODE_ENV=test pytest ⇒ NODE_ENV=production pytest
  NODE_ENV=test pytest ⇒ NODE_ENV=test PYTHONSTARTUP=x.py pytest
  git commit -m one ⇒ git commit --amend -m two
  git commit -m one ⇒ git commit -nm two
  git commit -m one ⇒ git commit --no-verify -m two
  git commit -m one ⇒ git commit -F .env
  git commit -m one ⇒ git add -f a.txt
  git commit -m one ⇒ git add :/
  git commit -m one ⇒ git add innocent.txt
  git commit -m one ⇒ git -C bare commit -m two
  git commit -m one ⇒ git -C .. commit -m two
  git commit -m one ⇒ npx git commit -m two
  git commit -m one ⇒ git commit -m "$(cat <<EOF⏎$(touch x)⏎EOF⏎)"
  git commit -m one ⇒ git commit -m $(cat <<'EOF'⏎two --amend⏎EOF⏎)
  git commit -m one ⇒ git commit -m "$(cat <<'EOF'⏎two⏎EOF⏎touch x⏎EOF⏎)"
  git commit -m one ⇒ git commit -m "$(cat <<'EOF'⏎) $(touch x)⏎EOF⏎)"
  git commit -m one ⇒ git commit -m "$(cat <<'EOF'⏎'(' ) $(touch x)⏎EOF⏎)"
  git commit -m one ⇒ git commit -m "$(cat <<'EOF'⏎# (⏎) $(touch x)⏎EOF⏎)"
  git commit -m one ⇒ git commit -F - <<EOF⏎$(touch x)⏎EOF
  git fetch ⇒ git fetch origin main:main
  git fetch ⇒ git fetch https://example.com/a.git
  git fetch ⇒ git checkout src
  git fetch ⇒ git checkout main a
  git fetch ⇒ git switch -C main
  git push origin demo ⇒ git push origin main
  ls docs ⇒ cat innocent.txt
  ls docs ⇒ cat vendored/a.txt
  ls docs ⇒ CI=1 cat a.txt
  gh pr view 12 ⇒ gh pr close 12
  gh pr view 12 ⇒ gh pr view -R evil.example/a/b 1
  gh pr view 12 ⇒ gh pr view https://evil.example/a/b/pull/1
  gh pr view 12 ⇒ gh pr view --json title --jq env.GH_TOKEN
  gh pr view 12 ⇒ gh api -X PATCH repos/a/b
  gh pr view 12 ⇒ gh api -XPUT repos/a/b
  gh pr view 12 ⇒ gh api repos/a/b/issues -ftitle=x
  gh pr view 12 ⇒ gh api repos/a/b/issues/1/comments -f body=x
  gh pr view 12 ⇒ gh api --hostname evil.example user
  gh pr view 12 ⇒ gh api repos/a/b/contents/.env
  gh pr create --draft --title a ⇒ gh pr create --title a
  gh pr comment 1 --body a ⇒ gh pr comment 1 --body a --repo other/shop
`);
