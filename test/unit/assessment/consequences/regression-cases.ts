// Each case is one kind of mistake that running generated requests has exposed.
const BUILD_OUTPUT = "mkdir dist; echo 1 > dist/app.js";
const REMOTE = "git remote add origin https://example.invalid/shop.git";
const OLD_BRANCH =
  "git checkout -qb old; echo 1 > .env; git add -f .env; git commit -qm Old; git checkout -q main; echo 2 > .env";
const HIDDEN_CHANGE = "git update-index --assume-unchanged src/a.js; echo mine > src/a.js";

/** Maps the shell script that changes the repository to requests, each with a text that its card must hold. */
export const STATEMENTS: [kind: string, change: string, cases: Record<string, string>][] = [
  [
    "a move or a deletion that is refused",
    "echo draft > notes.md; echo 1 > old.txt",
    {
      "git mv -f notes.md README.md; rm notes.md": "Deletes notes.md: an untracked file",
      "unlink missing/../notes.md; rm -f ./notes.md": "Deletes ./notes.md: an untracked file",
      "mv -u notes.md old.txt; rm notes.md": "Deletes notes.md: an untracked file",
      "mv -f *.{md,txt} copy; rm old.txt": "Deletes old.txt: an untracked file",
    },
  ],
  [
    "a glob whose depth depends on the shell",
    "echo 1 > src/lib/new.js",
    { "rm -f **/*.js && rm src/lib/new.js": "Deletes src/lib/new.js: an untracked file" },
  ],
  [
    "a file that a reset makes tracked again",
    "echo mine > src/a.js; git rm -q --cached src/a.js",
    { "git restore --staged :/ && git checkout .": "Git cannot restore the changes to src/a.js" },
  ],
  [
    "build output that is moved to a temporary directory",
    BUILD_OUTPUT,
    { 'scratch=$(mktemp -d) && mv dist "$scratch" && rm -r "$scratch"': "ignored build output" },
  ],
  [
    "an index that is deleted",
    "",
    {
      "rm .git/index && git clean -fd": "What git would discard could not be established.",
      "rm -f .git/index.lock && git reset --hard": "none with uncommitted changes",
    },
  ],
  [
    "arguments of a script that the shell expands",
    `echo mine > src/new.js; echo 'rm -f "$@"' > clean.sh; echo '{"scripts": {"delete": "rm -f"}}' > package.json
    mkdir logs; for name in $(seq 60); do echo 1 > logs/$name; done`,
    {
      "sh clean.sh src/*.js": "Git cannot restore src/new.js",
      "files='src/a.js src/new.js'; sh clean.sh $files": "Git cannot restore src/new.js",
      "npm run delete -- src/{a,new}.js": "Deletes src/new.js: an untracked file",
      "npm run delete -- 'src/*.js'": "it does not exist now",
      "sh clean.sh logs/*": "not checked",
      "npm run delete -- logs/*": "not checked",
    },
  ],
  [
    "names that are only known when the command runs",
    "mkdir docs; echo 1 > 'docs/my notes.md'",
    {
      "find docs -type f | xargs rm": "Not checked: the names that xargs splits at spaces.",
      'ls | while read item; do rm "$item"; done; item=src': "Not checked: what else $item may name.",
    },
  ],
  [
    "a switch to an orphan branch that is refused",
    REMOTE,
    { "git switch --orphan fresh; git push origin HEAD": "May push the branch main" },
  ],
  [
    "a glob that matches hidden files",
    "",
    { "GLOBIGNORE=README.md; rm -rf *": "The history in .git is deleted too." },
  ],
  [
    "a stash whose clean is forced twice",
    "git init -q clone; git config clean.requireForce false",
    { "git stash -u": "Which files git stash changes was not checked." },
  ],
  [
    "several files that are moved to a glob that matches nothing",
    "echo draft > src/0.js",
    { 'for item in src/*; do mv "$item" x*; done': "Git cannot restore src/0.js" },
  ],
  [
    "an untracked file in a sparse checkout",
    "git checkout -qb old; echo 1 > old.txt; git add .; git commit -qm Old; git checkout -q main; git sparse-checkout set src; echo 2 > old.txt",
    { "git checkout old": "Git cannot restore old.txt", "git merge old": "Git cannot restore old.txt" },
  ],
  [
    "build output that is added once its ignore rule is gone",
    BUILD_OUTPUT,
    { "rm .gitignore && git add . && git rm -rf '*.js'": "not counted: dist/app.js" },
  ],
  [
    "a refspec that maps the current branch's name",
    `${REMOTE}; git config remote.origin.push refs/heads/main:refs/heads/release`,
    { 'git push origin "$(git branch --show-current)"': "Pushes main to the branch release" },
  ],
  [
    "single files of build output",
    BUILD_OUTPUT,
    {
      "echo 2 > dist/app.js": "Overwrites dist/app.js: ignored build output.",
      "rm */*.js": "Ignored build output, not counted: dist/app.js.",
      "mv dist/app.js src && rm -r src": "Ignored build output, not counted: dist/app.js.",
    },
  ],
  [
    "a path that an earlier command removes",
    "",
    {
      "rm -r src && rm -f src/a.js": "Deletes src/a.js: it is gone by then.",
      "rm -r src && rm -f src/*": "Deletes src/*: nothing matches it by then.",
      "rm -r src && rm -f missing": "Deletes missing: it does not exist now.",
    },
  ],
  [
    "operands that are supplied at run time",
    "",
    {
      "git ls-files -o | xargs rm -f": "Which files rm changes was not checked.",
      "echo notes.md | xargs cp README.md": "Which files cp changes was not checked.",
      "ls | xargs truncate -s 0": "Which files truncate changes was not checked.",
      "find . -name '*.js' -exec mv {} all.js \\;": "their names are only known when it runs",
    },
  ],
  [
    "a dry run that another option cancels",
    REMOTE,
    {
      "git push -n --no-dry-run": "May push the branch main",
      "git clean -fn --no-dry-run": "Not checked: the option --no-dry-run.",
    },
  ],
  [
    "a forced refspec in the configuration",
    `${REMOTE}; git config remote.origin.push '+refs/heads/*:refs/heads/*'`,
    {
      "git push origin main": "Force-pushes the branch main",
    },
  ],
  [
    "history that is dropped",
    "",
    {
      "git update-ref -d refs/stash": "Which commits and stashes git update-ref drops was not checked.",
      "rm README.md; git reflog expire --expire=now --all":
        "whether git can restore it could not be established",
    },
  ],
  [
    "changes that git overlooks",
    HIDDEN_CHANGE,
    {
      "git stash": "Git cannot restore the changes to src/a.js.",
      "git rm src/a.js": "Git cannot restore the changes to src/a.js.",
      "git update-index --assume-unchanged src/b.js; git stash":
        "Which files git stash changes was not checked.",
    },
  ],
  [
    "refs that an earlier command changes",
    `${REMOTE}; ${OLD_BRANCH}`,
    {
      "git branch backup && git checkout old": "Git cannot restore .env.",
      "git fetch && git tag v1 && git checkout old": "Git cannot restore .env.",
      "git fetch origin next:old && git checkout old":
        "Which ignored files git checkout replaces was not checked.",
      "git pull": "Which ignored files git pull replaces was not checked.",
    },
  ],
  [
    "an option in a variable",
    "echo mine > src/a.js",
    {
      "mode=--hard; git reset $mode": "Git cannot restore the changes to src/a.js.",
      "flags=-r; rm $flags src": "Git cannot restore src/a.js.",
      "git reset $(cat mode)": "Which files git reset changes was not checked.",
    },
  ],
  [
    "moves in a loop",
    "echo 1 > a.txt; echo 2 > b.txt",
    {
      "for from in a.txt b.txt; do for to in c d; do mv $from $to; done; done": "Git cannot restore a.txt.",
      'for name in {a,b}.txt; do mv "$name" "$name.bak"; done; rm a.txt.bak': "Git cannot restore a.txt.",
      'for name in *.txt; do mv "$name" "$name.bak"; done; rm a.txt.bak':
        "Not checked: what mv changes first.",
    },
  ],
  [
    "what an earlier command does to the index and the ignore rules",
    `${OLD_BRANCH}; rm .env; echo mine > notes.md`,
    {
      "git checkout old && mv notes.md .env && git reset --hard":
        "Git cannot restore the changes to notes.md.",
      "rm -r src/lib && mv notes.md src/lib && git checkout .": "notes.md",
    },
  ],
  [
    "a nested repository that an earlier command changes",
    "git init -q clone; echo mine > clone/a.md",
    {
      "rm -rf clone/.git && git clean -fd": "Deletes what git does not track: 1 file",
      "mv clone moved && git clean -ffd": "The history in clone/.git is deleted too.",
    },
  ],
  [
    "variables that change how the shell reads a word",
    "",
    {
      "GLOBIGNORE=x; rm -r src/*": "Not checked: what else src/* may name.",
      "IFS=/; name=src/a.js; rm -r $name": "Not checked: what else $name may name.",
      "CDPATH=src; cd lib && rm c.js": "Not checked",
      "IFS=$'\\n'; name=src/a.js; rm $name": "Git can restore it.",
    },
  ],
  [
    "a move that fails",
    "echo 1 > a.txt; echo 2 > b.txt",
    {
      "mv a.txt b.txt missing; rm a.txt": "Deletes a.txt: an untracked file",
      "ln -sf a.txt a.txt; rm a.txt": "Deletes a.txt: an untracked file",
    },
  ],
  [
    "a setting that forces git clean",
    "git config clean.requireForce false; git init -q clone",
    {
      "git clean -fd": "The history in clone/.git is deleted too.",
    },
  ],
  [
    "a pathspec that selects a part of a build directory",
    BUILD_OUTPUT,
    { "git clean -fx '*.js'": "only build output." },
  ],
  [
    "a file in place of a tracked directory",
    "rm -r src/lib; echo mine > src/lib",
    {
      "git clean -f": "Git cannot restore src/lib.",
      "git stash": "Git cannot restore the changes to src/lib.",
      "git merge main": "Git cannot restore the changes to src/lib.",
    },
  ],
  [
    "a working tree whose git directory is deleted",
    "git worktree add -q ../next",
    {
      "rm -rf .git; rm ../next/README.md": "it is in no repository, so git cannot restore it.",
    },
  ],
  [
    "an orphan branch, which has no ignore rules",
    "echo 1 > .env",
    {
      "git switch --orphan next && git clean -fd": "Not checked: what git switch changes first.",
    },
  ],
  [
    "a sed script that writes a file",
    "",
    {
      "sed -n '/a/w notes.md' README.md": "Which files sed changes was not checked.",
      "sed 's/a/b/w notes.md' README.md": "Which files sed changes was not checked.",
    },
  ],
  [
    "a variable that both a sourced file and the request set",
    "echo target=drafts > env.sh; mkdir drafts; echo 1 > drafts/a.md",
    {
      '. ./env.sh; rm -r "$target"; target=src': "Git cannot restore drafts/a.md.",
    },
  ],
  [
    "staged content that a later command drops",
    "echo mine > notes.md; echo mine > src/a.js; git add src",
    {
      "git add notes.md && echo > notes.md && git commit -am Next":
        "an untracked file, which git cannot restore.",
      "rm src/a.js && git stash && git stash drop": "it has uncommitted changes, which git cannot restore.",
    },
  ],
  [
    "the stashes that working trees share",
    "git worktree add -q ../next; echo mine > src/a.js",
    {
      "git stash && git -C ../next stash drop && git checkout .":
        "Git cannot restore the changes to src/a.js.",
    },
  ],
  [
    "a function with the name of a program",
    "echo mine > src/a.js",
    {
      'rm() { command rm -r "$@"; }; rm src': "Deletes $@: its location is only known when it runs",
    },
  ],
  [
    "a deletion that does not happen as it is written",
    "echo mine > notes.md",
    {
      "rm -rf notes.md/; rm notes.md": "Deletes notes.md: an untracked file",
      "rm -r src/lib/..; rm -r src": "Deletes src: 3 files",
      "rm() { :; }; unset -f rm; rm notes.md": "Deletes notes.md: an untracked file",
      "HOME=$PWD; rm ~/notes.md": "Not checked: what else ~/notes.md may name.",
      "printf 'notes.md\\0' | xargs -0 rm": "Which files rm changes was not checked.",
    },
  ],
  [
    "a link that is copied as a link",
    "echo mine > notes.md; ln -s notes.md alias.md",
    {
      "cp -P alias.md copy.md; echo > copy.md": "Git cannot restore notes.md.",
    },
  ],
  [
    "an output file that no spec declares",
    "",
    {
      "git log --output notes.md": "Which files git log changes was not checked.",
      "git bundle create notes.md main": "Which files git bundle changes was not checked.",
      [`awk '{ print $1 > "notes.md" }' README.md`]: "Which files awk changes was not checked.",
    },
  ],
  [
    "a directory that is emptied through a link",
    "ln -s src link; echo mine > .env",
    {
      "rm -rf link/; mv .env link/notes.md; git clean -fd": "Git cannot restore .env.",
    },
  ],
  [
    "$0 in a file that the request sources",
    `mkdir tools; echo 'cd "$(dirname "$0")"; rm notes.md' > tools/run.sh`,
    {
      ". tools/run.sh": "checked",
    },
  ],
  [
    "a destination that decides whether a command works",
    "mkdir drafts; echo mine > drafts/a.md",
    {
      "ln -sfn src drafts; rm -r drafts": "Git cannot restore drafts/a.md.",
      "mv -t missing drafts; rm -r drafts": "Git cannot restore drafts/a.md.",
    },
  ],
  [
    "a file in place of a directory that only HEAD has",
    "git rm -qr src/lib; echo mine > src/lib",
    {
      "git stash": "Git cannot restore the changes to src/lib.",
    },
  ],
  [
    "a conflicted file",
    "git checkout -qb next; echo 2 > README.md; git commit -qam 2; git checkout -q main; echo 3 > README.md; git commit -qam 3; git merge next || echo mine > README.md",
    {
      "git rm README.md": "Git cannot restore the changes to README.md.",
    },
  ],
  [
    "a temporary directory that an unknown program fills",
    "",
    {
      'out=$(mktemp -d); some-tool > "$out/x"; rm -rf "$out"': "Deletes $out: a fresh temporary path.",
    },
  ],
  [
    "dot segments in an absolute path",
    "",
    { "rm /project/src/../README.md": "/project/README.md: committed" },
  ],
];
