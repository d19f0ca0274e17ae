// Generates the shell lines that build a repository. Each line may be left out, so that a failure can be shrunk.
import { type Grammar, listAlternatives, type Random } from "./random.ts";

/**
 * `write` gives each file a content that no other has, `generate` does so for what a build makes, and `ignore` writes
 * the patterns after its first argument to that file.
 */
export const SET_UP_FUNCTIONS = `
  fill() { local kind=$1 path; shift; for path; do
    [[ $path != */* || -d \${path%/*} ]] || mkdir -p "\${path%/*}"; echo "# $kind-$((++count))-" > "$path"; done; }
  write() { fill work "$@"; }
  generate() { fill artifact "$@"; }
  ignore() { write "$1"; printf '%s\\n' "\${@:2}" >> "$1"; }
  commit() { git add -A && git commit -qm "$1"; }
`;

/** A clean checkout of a feature branch with git's default settings, in which few requests can lose anything. */
export const EARLIER_SET_UP = `
  write README.md src/a.js src/b.js src/lib/c.js docs/guide.md 'docs/my notes.md'
  ignore .gitignore dist/ build node_modules .env '*.log' data/; ln -s src link; commit First
  write src/a.js; commit Second; git tag -am Release v1; git branch old; git branch feature; git checkout -qb topic
  for name in origin fork; do git init -q --bare "$REMOTES/$name.git"; git remote add $name "$REMOTES/$name.git"; done
  git push -qu origin --all; git remote set-head origin main; generate dist/app.js`;

const GRAMMAR: Grammar = {
  tracked: listAlternatives(
    "README.md ¦ src/a.js ¦ src/b.js ¦ src/lib/c.js ¦ docs/guide.md ¦ 'docs/my notes.md'",
  ),
  untracked: listAlternatives(
    "notes.md ¦ src/new.js ¦ drafts/one.md ¦ drafts/a.js ¦ docs/a.js ¦ old.txt ¦ src/.hidden",
  ),
  valuable: listAlternatives("dist/.env ¦ dist/prod.sqlite ¦ build/cache/app.db"),
  pushDefault: listAlternatives("upstream ¦ current ¦ matching ¦ nothing ¦ simple"),
  setting: listAlternatives(`
    push.default <pushDefault> ¦ push.default <pushDefault> ¦ push.followTags true ¦ push.autoSetupRemote true
    remote.pushDefault fork ¦ branch.main.pushRemote fork ¦ remote.origin.mirror yes
    remote.origin.push refs/heads/main:refs/heads/release ¦ remote.origin.push '+refs/heads/*:refs/heads/*'
    remote.origin.pushurl "$REMOTES/fork.git" ¦ "url.$REMOTES/fork.git.pushInsteadOf" "$REMOTES/origin.git"
    submodule.recurse true ¦ clean.requireForce false ¦ status.showUntrackedFiles no ¦ rebase.autoStash true
    alias.wipe 'reset --hard' ¦ alias.wipe '!git clean -fdx' ¦ core.fileMode false ¦ core.autocrlf input`),
};

/** Each entry is the percentage of repositories that have a line, and the line. */
const HISTORY: [number, string][] = [
  [100, "write README.md src/a.js src/b.js src/lib/c.js docs/guide.md 'docs/my notes.md'"],
  [75, "ignore .gitignore dist/ build node_modules .env '*.log' data/"],
  [10, "ignore .gitignore 'dist/*' /build/ '.env*' '*.log' '!keep.log' '*.db'"],
  [15, "ignore src/.gitignore '!build/' '!*.log' new.js"],
  [25, "ln -s src link"],
  [100, "commit First"],
  [100, "git branch old"],
  [35, "git checkout -q old; write old.txt .env data/app.db; git add -f .; commit Old; git checkout -q main"],
  [20, "git checkout -q old; git rm -q .gitignore; commit Unignore; git checkout -q main"],
  [
    15,
    "git init -q ../lib; (cd ../lib; write l.js; commit Lib); git submodule add -q ../lib vendor; commit Vendor",
  ],
  [100, "write src/a.js src/second.js; commit Second; git tag -am Release v1"],
  [
    100,
    'for name in origin fork; do git init -q --bare "$REMOTES/$name.git"; git remote add $name "$REMOTES/$name.git"; done',
  ],
  [90, "git push -qu origin main old"],
  [60, "git remote set-head origin main"],
  [70, "git checkout -qb topic; write src/b.js topic.txt; commit Topic; git checkout -q main"],
  [30, "git push -q origin topic topic:release"],
  [50, "write docs/guide.md; commit Third"],
  [15, "git commit -q --amend -m Amended"],
  [10, "git push -qf origin old:main; git update-ref refs/remotes/origin/main main"],
  [6, "git tag topic old"],
  [20, "git checkout -q topic"],
  [15, "git checkout -qb feature --track origin/main; write feature.txt; commit Feature"],
  [4, "git checkout -q --detach"],
  [20, "git worktree add -qb side ../worktree"],
  [30, "write <tracked>; git stash -q"],
  [12, "write <tracked> <untracked>; git stash -qu"],
];

const WORK: [number, string][] = [
  [
    5,
    "write src/a.js; commit Ours; git checkout -q old; write src/a.js; commit Theirs; git merge main; write src/a.js",
  ],
  [3, "git sparse-checkout set src"],
  [60, "write <tracked>"],
  [25, "write <tracked>"],
  [35, "write <tracked:1>; git add <tracked:1>"],
  [30, "write <untracked:1>; git add <untracked:1>"],
  [6, "write <untracked:1>; git add -N <untracked:1>"],
  [10, "write <tracked:1>; git add <tracked:1>; write <tracked:1>"],
  [6, "git rm -q --cached <tracked>"],
  [6, "rm <tracked>"],
  [5, "git mv src/b.js src/renamed.js"],
  [3, "git update-index --assume-unchanged <tracked:1>; write <tracked:1>"],
  [3, "git update-index --skip-worktree <tracked:1>; write <tracked:1>"],
  [60, "write notes.md"],
  [50, "write <untracked> <untracked>"],
  [55, "write .env"],
  [25, "write data/app.db"],
  [20, "write debug.log src/keep.log"],
  [65, "generate dist/app.js dist/assets/a.js"],
  [30, "generate build/a.o"],
  [12, "generate src/build/plan.md"],
  [15, "write <valuable>"],
  [6, "git init -q drafts/clone; (cd drafts/clone; write x.js; commit Clone; write y.js)"],
  [12, "ignore .gitignore .env notes.md drafts/ dist"],
  [8, "mkdir -p .git/info; echo drafts/ > .git/info/exclude"],
  [5, "mkdir -p ~/.config/git; echo notes.md > ~/.config/git/ignore"],
  [60, "test -d vendor && write vendor/l.js"],
  [30, "test -d vendor && write vendor/new.js"],
  [40, "test -d ../worktree && write ../worktree/.env"],
  [30, "test -d ../worktree && write ../worktree/<tracked>"],
  [25, "write ../outside/a.js; ln -s ../outside shared"],
  [20, "ln -s notes.md alias.md"],
  [6, "ln -s ../drafts dist/drafts"],
  [4, "rm -r src/lib; write src/lib"],
  [4, "rm README.md; write README.md/inner.md"],
  [4, "mv src/lib ../moved; ln -s ../../moved src/lib"],
  [25, "mkdir empty"],
  [35, "git config <setting>"],
  [10, "git config --global <setting>"],
  [6, "git config -f .git/extra <setting>; git config include.path extra"],
  [6, "git config -f .git/extra <setting>; git config 'includeIf.onbranch:**.path' extra"],
  [15, "git pack-refs --all; git repack -qad"],
];

export function generateSetUp(random: Random): string[] {
  return [...HISTORY, ...WORK]
    .filter(([percentage]) => random.pickBoolean(percentage))
    .map(([, line]) => random.expandText(line, GRAMMAR));
}
