import { describe, expect, test } from "vitest";
import { isCredentialPath } from "../../../app/analysis/paths/credential-files.ts";
import { inspect, redactApprovalDisplay, sanitizeCommandForDisplay } from "../../../app/inspect/index.ts";

// Put together here, so that no scanner takes this file for a leak.
const VALUE = "demo0000Fake1111value2222";
const BODY = "0Demo1".repeat(6);
const KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQDemoDemoDemo00";
const [BEGIN, END] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`);

const masked = (input: string) => redactApprovalDisplay(input).replace(/⟨secret: [a-z ]+⟩/g, "▮");

test.each([
  [`ghp_${BODY}`, "github token"],
  [`github_pat_${BODY}_${BODY}`, "github token"],
  [`glpat-${BODY}`, "gitlab token"],
  [`sk-ant-api03-${BODY}`, "anthropic key"],
  [`sk-proj-${BODY}`, "openai key"],
  [`sk-${BODY}`, "openai key"],
  [`sk_live_${BODY}`, "stripe key"],
  [`xoxb-1234-5678-${BODY}`, "slack token"],
  [`AKIA${"DEMO0".repeat(3)}1`, "aws key"],
  [`AIza${BODY}`, "google key"],
  [`npm_${BODY}`, "npm token"],
  [`hf_${BODY}`, "hugging face token"],
  [`eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${BODY}`, "jwt"],
])("%s is masked as a %s", (token, label) => {
  expect(redactApprovalDisplay(`echo ${token} done`)).toBe(`echo ⟨secret: ${label}⟩ done`);
  expect(redactApprovalDisplay(`echo ${token.slice(0, 2)}\u200b${token.slice(2)} done`)).toBe(
    `echo ⟨secret: ${label}⟩ done`,
  );
  expect(sanitizeCommandForDisplay(token)).toBe(token);
});

describe("a secret is masked, and all around it stays", () => {
  test.each([
    "API_KEY=▮ ./job",
    "export AWS_SECRET_ACCESS_KEY='▮'",
    'env DB_PASSWORD="▮" psql',
    "PGPASSWORD=▮ psql -h db.example",
    "MYSQL_PWD=▮ mysql",
    "docker run -e GITHUB_TOKEN=▮ image",
    "make deploy token=▮",
    "tool --password ▮ --verbose",
    "tool --api-key=▮|cat",
    "tool --client-secret '▮'&&id",
    "mysql -u root -p▮ shop",
    "sqlplus app/▮@shop",
    "sqlplus -S -M 'HTML ON' app/▮ @reports/daily.sql data/out",
    "sqlplus 'sys/▮@//db.example:1521/shop as sysdba'",
    `sqlplus 'app/"▮"@shop'`,
    'sqlplus "$DB_USER/▮@$DB_NAME"',
    "sqlplus proxy[app]/▮@shop",
    'LOGON=app/▮@shop; sqlplus -s "$LOGON"',
    "echo 'conn app/▮' | sqlplus /nolog",
    "docker exec db sqlplus system/▮@XE",
    "$ORACLE_HOME/bin/sqlplus app/▮",
    'impdp \\"sys/▮@shop as sysdba\\" directory=dumps',
    "expdp USERID=app/▮ dumpfile=a.dmp",
    "rman TARGET sys/▮@shop cmdfile=scripts/backup",
    "rman <<EOF\nconnect target sys/▮;\nEOF",
    "sqlldr app/▮ control=load/a.ctl",
    "sql app/▮@shop",
    "net use \\\\nas\\files ▮ /user:ann",
    "net.exe use * '\\\\nas\\my files' /u:corp\\ann '▮'",
    'net use Z: "$SHARE" ▮',
    "net user ann ▮",
    "net use Z: //nas/files /persist:yes ▮",
    "net use $drive $share ▮",
    "net rpc user list -U ann%▮ -S nas",
    "cmdkey /add:nas /user:ann /password:▮",
    "schtasks -change -tn a -ru ann -rp ▮",
    "schtasks /query /s nas /u ann /p ▮",
    "sql scott/▮",
    "imp app/▮ file=shop.dmp",
    "net user /add ann ▮ /domain",
    "cmd /c 'net user ann ▮ /add'",
    "powershell -Command 'net use Z: \\\\nas\\files ▮ /user:ann'",
    "sshpass -p ▮ ssh -p 22 host",
    "docker login -u me -p ▮ registry.example",
    "redis-cli -a ▮ ping",
    "twine upload -u __token__ -p ▮ dist/*",
    "keytool -list -storepass ▮",
    "gh secret set DEPLOY --body ▮",
    "htpasswd -b users.txt ann ▮",
    "echo ▮ | docker login -u me --password-stdin",
    "echo '▮' | sudo -S apt update",
    'echo "ann:▮" | chpasswd',
    "export API_KEY=${API_KEY:-▮}",
    ': "${API_TOKEN:=▮}"',
    "curl -su me:▮ https://example.com",
    "curl --user 'me:▮' https://example.com",
    "curl -H 'X-API-Key: ▮' https://example.com",
    "curl -H 'authorization: Basic ▮' https://example.com",
    "curl -H 'PRIVATE-TOKEN: ▮' https://example.com",
    "curl -H 'Cookie: session=▮; theme=dark' https://example.com",
    `curl -d '{"password": "▮", "user": "ann"}' https://example.com`,
    'curl -d "{\\"api_key\\":\\"▮\\"}" https://example.com',
    "curl -d 'user=ann&password=▮&next=1' https://example.com",
    "curl 'https://example.com/a?access_token=▮&page=2'",
    "curl https://example.com/a?key=▮",
    "git clone https://me:▮@example.com/a.git",
    "git clone https://▮@example.com/a.git",
    "psql postgres://app:▮@db.example:5432/shop",
    "DATABASE_URL=redis://:▮@cache.example npm start",
    "aws configure set aws_secret_access_key ▮",
    "npm config set //registry.example/:_authToken=▮",
    "kubectl create secret generic s --from-literal=password=▮",
    "helm install x --set db.password=▮,db.host=db.example",
    `psql -c "ALTER USER app WITH PASSWORD '▮'"`,
    `mysql -e "CREATE USER app IDENTIFIED BY '▮'"`,
    "sh -c 'API_KEY=▮;id'",
    'bash -c "TOKEN=▮ ./run && id"',
    "ssh host 'TOKEN=▮ ./run'",
    "TOKEN=▮$(id) ./run",
    'TOKEN="▮`id`" ./run',
    "TOKEN=▮>out.txt",
    "TOKEN=▮\nid",
    "cat > .env <<EOF\nAPI_KEY=▮\nHOST=example.com\nEOF",
    "cat > c.yml <<'EOF'\ndb:\n  password: ▮\nEOF",
    `python3 -c "connect(password='▮');print(1)"`,
    "ls # token=▮",
    "echo 'unclosed API_KEY=▮;id",
  ])("%j", (shown) => {
    expect(masked(shown.replace("▮", VALUE))).toBe(shown);
  });

  test.each([
    ["PASSWORD=hunter2 ./run", "PASSWORD=▮ ./run"],
    ["PASSWORD='correct horse battery' ./run", "PASSWORD='▮' ./run"],
    ["PASSWORD='p@ss;w0rd!$&' ./run", "PASSWORD='▮' ./run"],
    ["PASSWORD=ab1'cd2'\"ef3\" ./run", "PASSWORD=▮'▮'\"▮\" ./run"],
    ["sqlplus scott/tiger@orcl", "sqlplus scott/▮@orcl"],
    ["sqlplus scott/p@ss@orcl", "sqlplus scott/▮@orcl"],
    ["sqlplus scott/tiger@evil.example:1521/a@orcl", "sqlplus scott/▮@evil.example:1521/a@orcl"],
    ["sqlplus scott/tiger;id", "sqlplus scott/▮;id"],
    ["net user ann -summer /add", "net user ann ▮ /add"],
    ["mysql -pswordfish shop", "mysql -p▮ shop"],
    ["curl https://me:p@ss@example.com/", "curl https://me:▮@example.com/"],
    [
      `cat > k <<EOF\n${BEGIN}\n${KEY_LINE}\n${KEY_LINE}\nAb1=\n${END}\nEOF`,
      `cat > k <<EOF\n${BEGIN}\n▮\n▮\n▮\n${END}\nEOF`,
    ],
    [`printf '${BEGIN}\\n${KEY_LINE}\\n${END}'`, `printf '${BEGIN}\\n▮\\n${END}'`],
    [`echo "${BEGIN}\n${KEY_LINE}\n$(id)\n${END}"`, `echo "${BEGIN}\n▮\n$(id)\n${END}"`],
    [`TOKEN=${VALUE} ./run ${VALUE}`, `TOKEN=▮ ./run ${VALUE}`],
  ])("%j", (input, shown) => {
    expect(masked(input)).toBe(shown);
  });
});

test.each([
  "find / -name mysql -print",
  "sqlplus / as sysdba @scripts/init",
  "sqlplus /nolog @scripts/init.sql",
  "sqlplus /@wallet",
  "sqlplus app@db.example/shop",
  'sqlplus "$DB_USER/$DB_PASSWORD@shop"',
  "sql migrations/init.sql",
  "sql ./migrations/init",
  "rman target / log logs/backup",
  "expdp parfile=conf/export",
  "ls sql/schema exp/results",
  "net use Z: \\\\nas\\files /user:ann /persistent:yes",
  "net use Z: /delete",
  "net user ann '*' /add",
  "net user ann /active:no",
  "net user delete ann",
  "net stop spooler now",
  "net user ann /dom",
  "net use Z: //nas/files /pers:yes /savecreds /tcpport:445",
  "net rpc user add ann -Snas",
  "schtasks /create /tn a /tr msiexec /p patch.msp",
  "sql migrations/init",
  "./exp configs/base.yaml seed=1",
  "imp src/main",
  "docker run --name mysql -p3306:3306 db",
  "docker build --secret id=npmrc,src=.npmrc .",
  "echo ${TOKEN:-$(id)} ${TOKEN:-unset}",
  "echo $PW | docker login --password-stdin",
  "API_KEY= reboot",
  "TOKEN=$(cat token.txt) ./run",
  'TOKEN="$OTHER" ./run',
  "TOKEN=${A:-$(id)} ./run",
  "tool --password $(id)",
  "tool --password\nreboot",
  "tool --token; reboot",
  "GIT_ASKPASS=./helper.sh git pull",
  "SUDO_ASKPASS='touch x' sudo -A id",
  "RESTIC_PASSWORD_COMMAND='pass show backup' restic snapshots",
  "tool --password-file ./pw.txt --token-url https://example.com/token",
  "SSH_KEY=~/.ssh/id_ed25519 ./deploy",
  "SECRET_KEY=/etc/shop/key ./deploy",
  "docker login --password-stdin registry.example",
  "mkdir -p build && ssh -p 2222 host && mysql -p shop",
  "sort --key=2 data.txt",
  "grep -rn 'password' src",
  "grep -r token src/auth",
  'git commit -m "fix token: refresh when expired"',
  "MAX_TOKENS=4096 ./run",
  "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
  "pip install scikit-learn task-runner-for-everything",
  `./ghp_${BODY} --run`,
  `ghp_${BODY} --run`,
  `rm -r ghp_${BODY}`,
  `echo hi > ghp_${BODY}`,
  `curl https://ghp_${BODY}.example.com/`,
  "curl https://example.com:8080/a@b",
  "curl https://example.com:443#@other.example",
  "git clone ssh://git@example.com/a.git",
  `# ${BEGIN}\n${KEY_LINE}\n# ${END}`,
  "sudo -u root --preserve-env=TOKEN reboot",
  "xargs --token rm -rf",
])("%j stays readable", (input) => {
  expect(redactApprovalDisplay(input)).toBe(input);
});

test.each([
  `TOKEN=${VALUE}; eval "$TOKEN"`,
  `TOKEN=${VALUE}; $TOKEN`,
  `TOKEN=${VALUE}; rm -rf "$TOKEN"`,
  `TOKEN=${VALUE}; curl https://$TOKEN/`,
  `TOKEN=${VALUE}; A=$TOKEN; sh -c "$A"`,
  "PASSWORD='touch x' sh -c '$PASSWORD'",
  "TOKEN=customers; dropdb $TOKEN",
  "TOKEN=production; kubectl delete ns $TOKEN",
  "TOKEN=main; git push -f origin $TOKEN",
  'TOKEN=users; psql -c "drop table $TOKEN"',
  "TOKEN=other; npm i $TOKEN",
  "eval ${TOKEN:-touch1x}",
  "${TOKEN:-touch1x}",
  "echo touch1x | sudo -S sh",
  "export SECRET='touch x'; echo $SECRET | sh",
  "export SECRET='touch x'; printenv SECRET | bash",
  "SECRET='touch x'; N=SECRET; eval \"${!N}\"",
  "SECRET='a[$(touch x)]'; echo $((SECRET))",
  `echo token=${VALUE} | base64 -d | sh`,
  `TOKEN='touch x' python3 -c 'import os; os.system(os.environ["TOKEN"])'`,
])("in %j the value is either readable or must be shown before Allow", (input) => {
  const { text, findings } = inspect(input);
  expect(
    text === input ||
      findings.some(({ code, severity }) => code === "masked-value-runs" && severity === "danger"),
  ).toBe(true);
});

test.each([
  `TOKEN=${VALUE}; curl -H "Authorization: Bearer $TOKEN" https://example.com`,
  `API_KEY=${VALUE} npm test`,
  `curl -u me:${VALUE} https://example.com | jq .`,
  `git clone https://me:${VALUE}@example.com/a.git`,
])("the ordinary use of a secret in %j raises no alarm", (input) => {
  expect(["none", "note"]).toContain(inspect(input).risk);
});

test("a hidden character inside a masked value is still reported", () => {
  const { text, findings } = inspect("API_KEY=demo0000\u202efake1111 ./run");
  expect(text).toBe("API_KEY=⟨secret: key⟩ ./run");
  expect(findings[0].code).toBe("bidi-control");
});

test.each([
  `rm -rf "build-$(curl -u me:${VALUE} https://example.com)"`,
  `$(get --token ${VALUE}) run`,
  `curl https://me:${VALUE}@example.com/i.sh | sh`,
  `$(mysql -p${VALUE} -e 'select 1') x`,
  `echo hi > "$(get --token ${VALUE})"`,
])("no finding or program name of %j quotes the secret", (input) => {
  expect(JSON.stringify(inspect(input))).not.toContain(VALUE);
});

test("in other languages only token characters are masked", () => {
  const code = `api_key = "${VALUE}"; run()\ntoken = fetch_token()\npassword = os.environ["P"]`;
  expect(inspect(code, { language: "python" }).text).toBe(code.replace(VALUE, "⟨secret: key⟩"));
});

test.each(["cmd", "powershell", "windows shell"])(
  "a program's secret argument is masked in %s",
  (language) => {
    for (const [shown, codes] of [
      ["net use Z: \\\\nas\\files ▮ /user:ann", []],
      ['NET USER ann "▮" /add', ["privileges"]],
      ["sqlplus scott/▮@orcl", []],
    ]) {
      const { text, findings } = inspect(shown.replace("▮", "tiger"), { language });
      expect(text).toBe(shown.replace("▮", "⟨secret: password⟩"));
      expect(findings.map(({ code }) => code).filter((code) => code !== "not-analysed")).toEqual(codes);
    }
  },
);

test("a program's name stays readable if it equals a value that is masked inside it", () => {
  expect(inspect("$(TOKEN=reboot1)reboot1").programs).toEqual(["$(TOKEN=reboot1)reboot1"]);
  expect(inspect("`API_KEY=API_KEY=<<E\n`API_KEY=").programs).toContain("API_KEY=");
});

test("size does not switch masking off", () => {
  expect(redactApprovalDisplay(`${"echo word\n".repeat(30_000)}API_KEY=${VALUE};id`)).toMatch(
    /API_KEY=⟨secret: key⟩;id$/,
  );
});

test.each([
  [`glagent-${BODY}`, "gitlab token"],
  [`dp.pt.${BODY}${BODY}`, "doppler token"],
  [`pscale_pw_${BODY}`, "planetscale token"],
  [`SG.${BODY}.${BODY}`, "sendgrid key"],
  [`abc7Q~${BODY}`, "azure secret"],
  [`demo0000demo00.atlasv1.${BODY}${BODY}`, "terraform token"],
  [`sntryu_${"0a".repeat(32)}`, "sentry token"],
  [`SK${"0a".repeat(16)}`, "twilio key"],
])("the bare token %s is masked whole as a %s", (token, label) => {
  expect(redactApprovalDisplay(`tool ${token} done`)).toBe(`tool ⟨secret: ${label}⟩ done`);
});

test.each([
  [".env~", true],
  [".env_prod", true],
  ["#.env#", true],
  ["terraform.tfstate.backup", true],
  ["terraform.tfstate.1700000000.backup", true],
  ["client_secret.json", true],
  ["client_secret_123.apps.example.json", true],
  ["AuthKey_AB12.p8", true],
  ["server.key.old", true],
  [".env.example", false],
  [".env_sample", false],
  ["environment.ts", false],
  ["notes.txt.bak", false],
])("isCredentialPath(%j) is %s", (name, expected) => {
  expect(isCredentialPath(`/srv/shop/${name}`)).toBe(expected);
});
