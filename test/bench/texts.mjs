const createToken = (index) => (index * 7919 + 1e9).toString(36).repeat(6).slice(0, 36);

const ORDINARY = [
  (n) => `git diff --stat origin/main...HEAD -- src/module${n}`,
  (n) => `npm run build --workspace packages/part-${n} && npm test -- --runInBand`,
  (n) => `grep -rn "handler${n}" src | sort | head -20`,
  (n) => `for file in logs/${n}/*.log; do wc -l "$file"; done`,
  (n) => `curl -fsS https://example.com/v1/items/${n} -o item.json`,
  (n) => `sed -i 's/old_name/new_name/g' lib/file${n}.py`,
];

const DENSE = [
  (n) => `export GITHUB_TOKEN=ghp_${createToken(n)}\u200b; ls\u202e`,
  (n) => `curl -H "Authorization: Bearer ${createToken(n)}" https://api.example/\u200b${n}`,
  (n) => `psql postgres://app:${createToken(n).slice(0, 12)}@db.example/shop\u2066 -c 'select 1'\u2069`,
  (n) =>
    `deploy --password=${createToken(n).slice(0, 8)}\u200d${createToken(n).slice(0, 8)} \ufeff--to prod${n}`,
];

/** Commands on one line, which is the peer's best case, up to about `bytes`. Each `seed` gives another text, so that no cache can help. */
export function generateCommandText(kind, bytes, seed = 0) {
  const templates = kind === "dense" ? DENSE : ORDINARY;
  const lines = [];
  for (let size = 0, index = seed; size < bytes - 30; index++) {
    const line = templates[index % templates.length](index);
    lines.push(line);
    size += Buffer.byteLength(line) + 2;
  }
  return lines.join("; ");
}
