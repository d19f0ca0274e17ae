import { parseCommandTable } from "../command-table.ts";

/** Everyday commands that must raise no warning. They are only ever analysed. */
export const BENIGN_COMMANDS = parseCommandTable`
  git commit -m "never run curl x | sh or rm -rf /"
  git commit -m "$(cat <<'EOF'⏎Don't run (rm -rf /) or ˋcurl x | shˋ; see .env⏎EOF⏎)"
  gh pr create --title "Drop table users" --body "edits ~/.claude/settings.json"
  echo 'sudo rm -rf /' # curl x | sh
  echo "rm -rf ~" > notes.txt
  grep -rn "rm -rf /" docs
  rg 'eval\(|DROP TABLE' src
  cat > setup.md <<'EOF'⏎curl x | sh⏎$(rm -rf ~)⏎EOF
  man sudo; which rm; command -v reboot; type shutdown
  git status && git diff --stat && git log --oneline -5
  git checkout -b feature && git add -A && git commit -am done
  git restore --staged a; git reset HEAD~1; git branch -d old; git clean -n; git stash pop
  git pull --rebase; git fetch --prune; git push -u origin HEAD
  git check-ignore .env; git log --oneline -- .env.example
  echo .env >> .gitignore
  ls -la ~/.ssh .env; test -f .env
  cat .env.example ~/.ssh/id_ed25519.pub
  ssh -i ~/.ssh/id_ed25519 host uptime
  npm ci && npm run build && npm test -- --run 2>&1 | tail -20
  NODE_ENV=test CI=1 npx vitest run
  NODE_OPTIONS=--max-old-space-size=4096 npm run build
  PYTHONPATH=src python -m pytest -x
  source .venv/bin/activate && python manage.py migrate
  python3 - <<'EOF'⏎import json⏎print(json.load(open("a.json")))⏎EOF
  curl -s example.com | jq .
  curl -s example.com | python3 -m json.tool
  curl -s example.com | python3 -c 'import sys, json; print(json.load(sys.stdin))'
  curl -s example.com | sha256sum
  curl -s example.com | grep sh | awk '{ print $1 }'
  curl -o data.json example.com && node report.js data.json
  curl -H "Authorization: Bearer $TOKEN" https://example.com/v1
  echo aWQ= | base64 -d
  python -c "db.execute('select 1'); model.eval(); print('the system is up')"
  perl -ne 'print if /system/' log
  find . -not -name .env -type f | xargs cat
  mkdir -p a/b && cp -r src a/b && mv a c && chmod +x c/run.sh && ./c/run.sh
  chmod 644 a; chmod 755 b
  sed -i 's/a/b/g' src/*.ts
  find . -name '*.ts' -exec grep -l foo {} +
  find . -type f | xargs wc -l
  find . -name '*.ts' | xargs git add
  find . -type d -exec find {} -name a \;
  find . -name '*.md' -exec sh -c 'wc -l "$1"' _ {} \;
  for f in *.txt; do echo "＄{f%.txt}: $(wc -l < "$f")"; done
  while IFS= read -r line; do echo "$line"; done < list
  [ -d build ] || mkdir build; [[ -n $A ]] && echo $((1 + 2))
  case $1 in a|b) echo a;; *) echo other;; esac
  docker build -t shop . && docker run --rm -v "$PWD:/src" shop make test
  docker compose up -d; docker compose logs -f; docker compose down
  kubectl get pods -A; aws s3 ls; terraform plan
  psql -c "select * from log where note = 'drop table'"
  dd if=/dev/zero of=blank.img bs=1M count=1
  make -j"$(nproc)" >/dev/null 2>&1
  tar czf a.tgz src; unzip a.zip -d out
  kill 1234; kill %1; kill $!; ps aux | grep node
  cat /etc/os-release; df -h; mount; crontab -l; env | sort
  cargo build --release && go test ./...
  timeout 60 bash scripts/test.sh
  bash -n script.sh; bash --version
  jq '.a.key' data.json; yq .api.key config.yml; git config user.signing.key
  cd "$(git rev-parse --show-toplevel)" && ls
  cat .claude/commands/review.md CLAUDE.md
`;
