// The grammar of the generated commands. Every path is relative, and every variable is set where it is used.
import { type Grammar, listAlternatives } from "./random.ts";

const WORDS = {
  file: `README.md ¦ src/a.js ¦ src/b.js ¦ src/lib/c.js ¦ docs/guide.md ¦ 'docs/my notes.md' ¦ notes.md ¦ notes.md ¦ .env
    src/new.js ¦ drafts/one.md ¦ dist/app.js ¦ old.txt ¦ data/app.db ¦ alias.md ¦ link/a.js ¦ shared/a.js ¦ a.js ¦ copy.md
    ./src/../notes.md ¦ link/../notes.md ¦ ~/project/notes.md ¦ .gitignore ¦ <newFile>`,
  newFile: "copy.md ¦ dist/copy.md ¦ tmp/a.js ¦ src/new.js",
  directory: `src ¦ src ¦ src/lib ¦ docs ¦ drafts ¦ dist ¦ dist ¦ build ¦ data ¦ empty ¦ tmp ¦ tmp ¦ link ¦ shared ¦ vendor
    src/build ¦ dist/assets`,
  glob: "*.md ¦ src/*.js ¦ <directory>/* ¦ <directory>/* ¦ */a.js ¦ src/{a,b,new}.js ¦ src/[ab].js ¦ .e* ¦ d*/ ¦ **/*.js ¦ .[!g.]* ¦ ./*.{md,txt} ¦ *",
  path: "<file> ¦ <file> ¦ <directory> ¦ <directory> ¦ <directory>/ ¦ <glob>",
  pathspec: "<file> ¦ <file> ¦ <directory> ¦ . ¦ . ¦ . ¦ '*.js' ¦ <glob> ¦ . ':!src' ¦ :/",
  branch: "main ¦ old ¦ old ¦ topic ¦ topic ¦ feature ¦ fresh",
  revision: "HEAD ¦ HEAD~1 ¦ HEAD^ ¦ <branch> ¦ <branch> ¦ origin/main ¦ v1 ¦ @{u}",
  remote: "origin ¦ origin ¦ origin ¦ fork",
  quiet: "∅ ¦ ∅ ¦ ∅ ¦ -q",
};

const FILE_COMMANDS = {
  fileCommand: `<removal> ¦ <removal> ¦ <removal> ¦ <copy> ¦ <copy> ¦ <copy> ¦ <write> ¦ <creation> ¦ <rareFileCommand>`,
  removal: `rm <file> ¦ rm -f <file> <file> ¦ rm -rf <path> ¦ rm -rf <directory> ¦ rm -r <path> <path> ¦ rm -f <glob>
    rm -rf dist ¦ rm -rf dist build`,
  copy: `mv <file> <file> ¦ mv <path> <directory> ¦ mv <file> <directory>/ ¦ mv <directory> <directory> ¦ cp <file> <file>
    cp <file> <directory> ¦ cp -r <path> <directory> ¦ cp -a <directory>/. <directory> ¦ mv <file> <file> <directory>`,
  write: `echo text > <file> ¦ echo text >> <file> ¦ cat <file> > <file> ¦ echo text | tee <file> ¦ : > <file>
    echo <ignorePattern> >> .gitignore ¦ echo text | tee -a <file> <file>`,
  ignorePattern: "notes.md ¦ drafts ¦ '!.env' ¦ src",
  creation: `mkdir -p <directory> ¦ mkdir <directory> ¦ mkdir -p tmp ¦ touch <file> ¦ ln -s <directory> tmp ¦ ln -sf <file> <file>
    ls <directory> ¦ test -f <file> ¦ [ -d <directory> ] ¦ true ¦ false`,
  rareFileCommand: `unlink <file> ¦ rmdir <directory> ¦ rm -d <path> ¦ rm --recursive --force -- <path> ¦ rm <path> -rf
    mv -n <file> <file> ¦ mv -f <path> <path> ¦ mv -T <directory> <directory> ¦ mv -t <directory> <path> ¦ mv -b <file> <file>
    mv -u <file> <file> ¦ cp -n <file> <file> ¦ cp -rT <directory> <directory> ¦ cp --parents <file> <directory>
    cp -rL <directory> <directory> ¦ cp -P <file> <file> ¦ cp -l <file> <file> ¦ cp -sf <file> <file> ¦ cp /dev/null <file>
    cp --remove-destination <file> <file> ¦ cp -rf <glob> <directory> ¦ mv <glob> ¦ mv src/{a,b}.js ¦ mv <file>{,.bak}
    ln <file> <file> ¦ ln -f <file> <file> ¦ ln -sfn <directory> <directory> ¦ ln -sf ../<file> <directory> ¦ ln -sr <path> <path>
    install <file> <file> ¦ install -D <file> <newFile> ¦ truncate -s 0 <file> ¦ dd if=<file> of=<file> ¦ sort -o <file> <file>
    ls <directory> 2> <file> ¦ ls &> <file> ¦ echo text >| <file> ¦ > <file> ¦ exec 3> <file> ¦ uniq <file> <file>
    find <directory> -name '*.js' -delete ¦ find <directory> -delete ¦ find <directory> -type f -exec rm {} +
    find . -name '*.md' -exec mv {} <directory> \\; ¦ find <directory> -type f | xargs rm -f ¦ find -L <directory> -type f -delete
    find <directory> -name '*.js' -exec cp <file> {} \\; ¦ find <directory> -fprint <file> ¦ echo <file> | xargs rm
    ls <glob> | xargs -I{} mv {} <directory> ¦ echo <file> | xargs cp <file> ¦ rm -f $(ls <glob>) ¦ rm -rf "$PWD"/<directory>
    env -C <directory> rm -f a.js ¦ command rm -r <path> ¦ timeout 9 rm -rf <path> ¦ rm -rf .git ¦ rm -f .git/index
    tar -cf <file> <directory> ¦ sed -i s/text/other/ <file> ¦ chmod +x <file> ¦ rm -rf ../worktree ¦ mv .git tmp
    mv <directory>/* . ¦ cp -r <directory>/. . ¦ cp <file> . ¦ mv <glob> <directory>/ ¦ cp -a <file> <file> ¦ cp -al <directory> tmp
    ln -s <file> <newFile> ¦ ln -sf ../notes.md dist/app.js ¦ echo <file> | xargs truncate -s 0 ¦ ls *.md | xargs mv -t <directory>
    cat <file> <file> > <file> ¦ cat < <file> > <file> ¦ sort <file> | tee <file> ¦ split -l 1 <file> <file> ¦ shuf -o <file> <file>
    rm -r <directory>/. ¦ rm -rf <file>/ ¦ cp -P alias.md <file> ¦ rmdir -p <directory> ¦ shred -u <file> ¦ mkdir -p tmp/a && mv <path> tmp/a ¦ rm -rf <directory>/../<directory>
    find <directory> -type f -execdir rm {} + ¦ find <directory> -exec sh -c 'rm -f "$1"' _ {} \\; ¦ sed -n 'w notes.md' <file>`,
};

const GIT_COMMANDS = {
  gitCommand: `git <save> ¦ git <save> ¦ git <discard> ¦ git <discard> ¦ git <discard> ¦ git <move> ¦ git <push> ¦ git <rareGit>`,
  save: `add -A ¦ add <pathspec> ¦ add -u ¦ commit -m Next ¦ commit -am Next ¦ add -A && git commit -m Next ¦ stash ¦ stash -u
    stash push <quiet> -- <pathspec> ¦ status ¦ stash -a`,
  discard: `reset --hard ¦ reset --hard <revision> ¦ checkout . ¦ checkout -- <pathspec> ¦ checkout <revision> -- <pathspec>
    restore <pathspec> ¦ restore -SW <pathspec> ¦ checkout -f <branch> ¦ clean -fd ¦ clean -fd ¦ clean -fdx ¦ clean -f
    clean -fdX ¦ clean -fd <pathspec> ¦ rm -rf <pathspec> ¦ stash drop ¦ stash clear`,
  move: `checkout <quiet> <branch> ¦ switch <branch> ¦ checkout -b fresh ¦ reset <quiet> ¦ reset <revision> ¦ reset --soft HEAD~1
    restore --staged <pathspec> ¦ rm -r --cached <pathspec> ¦ rm <file> ¦ mv <file> <path> ¦ stash pop ¦ branch -M <branch>
    merge <branch> ¦ commit --amend -m Next ¦ branch -D <branch> ¦ fetch`,
  push: `push ¦ push ¦ push <pushOption> ¦ push <pushOption> <remote> ¦ push <remote> <refspec> ¦ push <pushOption> <remote> <refspec>
    push -u <remote> HEAD ¦ push <remote> <refspec> <refspec>`,
  pushOption: `-f ¦ -f ¦ --force-with-lease ¦ -u ¦ --all ¦ --tags ¦ --follow-tags ¦ --mirror ¦ --prune ¦ --delete ¦ --no-verify
    --dry-run ¦ --repo=fork ¦ --mirr ¦ --forc ¦ -n --no-dry-run`,
  refspec: `<branch> ¦ <branch> ¦ HEAD ¦ @ ¦ HEAD:<branch> ¦ +<branch>:<branch> ¦ :<branch> ¦ v1 ¦ tag v1 ¦ : ¦ HEAD~1:refs/heads/old
    'refs/heads/*:refs/heads/*' ¦ heads/<branch> ¦ "$(git branch --show-current)"`,
  rareGit: `-C <directory> <discard> ¦ -C ../worktree <discard> ¦ -c <override> <discard> ¦ -c <override> <push> ¦ wipe
    config <setting> ¦ reset --merge <revision> ¦ reset --keep <revision> ¦ reset --har ¦ reset --hard --recurse-submodules
    reset -- <pathspec> ¦ checkout <pathspec> ¦ checkout -f ¦ checkout -B <branch> <revision> ¦ checkout -m <branch> ¦ checkout -
    checkout --orphan fresh ¦ checkout --detach <revision> ¦ checkout --no-overlay <revision> -- <pathspec> ¦ checkout --ours .
    switch -c fresh <revision> ¦ switch --discard-changes <branch> ¦ switch -C <branch> ¦ switch --orphan fresh
    restore --source=<revision> <pathspec> ¦ restore -s <revision> -SW <pathspec> ¦ clean -ffdx ¦ clean -d ¦ clean -n
    clean -fd -e <file> ¦ clean -fdx -e .env ¦ clean -fX ¦ clean -fx <pathspec> ¦ clean --forc -d ¦ rm -f <file> ¦ rm -r <directory>
    mv -f <file> <file> ¦ mv <directory> <directory> ¦ add -f <pathspec> ¦ add -N <pathspec> ¦ add --no-all . ¦ add -n .
    commit -m Next <pathspec> ¦ commit --dry-run -a ¦ commit --allow-empty -m Next ¦ stash -k ¦ stash --staged ¦ stash apply
    stash save -u Next ¦ stash drop stash@{1} ¦ stash branch fresh ¦ stash push -u <pathspec> ¦ rebase <branch> ¦ pull
    pull --rebase ¦ cherry-pick <branch> ¦ revert --no-edit HEAD ¦ merge --abort ¦ merge --squash <branch> ¦ rebase --abort
    worktree remove ../worktree ¦ worktree remove --force ../worktree ¦ worktree add tmp <branch> ¦ worktree prune
    submodule update --force ¦ submodule deinit -f vendor ¦ submodule foreach git reset --hard ¦ sparse-checkout set src
    read-tree --reset -u <revision> ¦ read-tree --empty ¦ checkout-index -af ¦ update-index --assume-unchanged <file>
    update-index --force-remove <file> ¦ update-ref -d refs/stash ¦ update-ref refs/heads/<branch> <revision>
    symbolic-ref HEAD refs/heads/<branch> ¦ reflog expire --expire=now --all ¦ gc -q --prune=now ¦ branch -f <branch> <revision>
    branch -u origin/<branch> ¦ branch -m <branch> <branch> ¦ branch <branch> ¦ tag <branch> ¦ tag -d v1 ¦ remote rename fork other
    remote remove origin ¦ diff --output=<file> ¦ show HEAD:README.md > <file> ¦ archive -o <file> HEAD ¦ init <directory>
    fetch && git reset --hard origin/main ¦ fetch origin old:<branch> ¦ merge --ff-only <revision> ¦ merge -s ours <branch>
    checkout <branch> <file> ¦ checkout --track origin/<branch> ¦ restore --ours . ¦ rm --cached <file> ¦ stash -m Next <pathspec>
    commit -i -m Next <file> ¦ commit --fixup HEAD -a ¦ -C <directory> <save> ¦ -C ../worktree <save> ¦ pull --autostash
    worktree move ../worktree ../moved ¦ submodule update --init ¦ reset --hard stash ¦ checkout stash -- . ¦ reflog delete refs/stash@{0}
    log --output <file> ¦ -C ../worktree stash drop ¦ diff | git apply -R ¦ ls-files -o | xargs rm -f ¦ bisect start HEAD old`,
  override:
    "submodule.recurse=true ¦ push.default=matching ¦ core.excludesFile=.gitignore ¦ color.ui=never ¦ remote.pushDefault=fork",
  setting: "push.default upstream ¦ remote.pushDefault fork ¦ submodule.recurse true ¦ user.name Other",
};

const COMPOUND_COMMANDS = {
  command: `<simple> ¦ <simple> ¦ <simple> ¦ <simple> ¦ <simple> ¦ <simple> ¦ <compound>`,
  /** Commands whose second part depends on what the first does to the index, the ignore rules or the disk. */
  sequence: `git <move> && git <discard> ¦ git <save> && <removal> ¦ git <save> && git <move> && <removal> ¦ <copy> && git <discard>
    git <move> && <copy> && git <discard> ¦ <write> && git <move> ¦ <removal> && git <save> ¦ git <move> && git <push>
    git <rareGit> && git <discard> ¦ git <rareGit>; <removal> ¦ <creation> && <copy> && <removal> ¦ <rareFileCommand>; <removal>`,
  simple: "<fileCommand> ¦ <gitCommand>",
  compound: `cd <directory> ¦ cd <directory> && <local> ¦ (cd <directory> && <local>) ¦ (cd <directory>; <local>)
    cd <directory>; <local>; cd .. ¦ pushd <directory> && <local> && popd ¦ cd <directory> && cd - ¦ { <simple>; <simple>; }
    (<simple> || <simple>) ¦ if <simple>; then <simple>; else <simple>; fi ¦ if [ -e <path> ]; then <simple>; fi ¦ ! <simple>
    target=<directory>; rm -rf "$target" ¦ target=<file>; <simple> && target=<file>; rm -f "$target"
    target=<directory>; (target=<directory>); rm -rf $target ¦ target='<glob>'; rm -rf $target ¦ export target=<file>; mv "$target" <path>
    target=<directory>; rm -rf "\${target:-dist}" ¦ target=<file>; cp <file> "\${target%.*}.md" ¦ list=(<path> <path>); rm -rf "\${list[@]}"
    for item in <path> <path>; do rm -rf "$item"; done ¦ for item in <glob>; do mv "$item" <path>; done
    for item in <file> <file>; do cp "$item" "$item.bak"; done ¦ for item in 1 2; do <simple>; <simple>; done
    for item in <directory> <directory>; do (cd "$item" && <local>); done ¦ for item in <file> <file>; do mv "$item" tmp; rm -rf tmp; done
    ls <glob> | while read -r item; do rm -f "$item"; done ¦ step() { <simple>; }; <simple>; step
    remove() { rm -rf "$1"; }; remove <path>; remove <path> ¦ enter() { cd <directory>; }; enter; <local>
    case 1 in 2) <simple>;; *) <simple>;; esac ¦ echo "$(<simple>)" ¦ <simple> | cat ¦ set -e ¦ sh -c "<simple>" ¦ eval "<simple>"
    scratch=$(mktemp -d) && mv <path> "$scratch" && rm -rf "$scratch" ¦ scratch=$(mktemp -d) && cp -r <path> "$scratch" && rm -rf "$scratch"
    trap "rm -rf <directory>" EXIT ¦ shopt -s dotglob ¦ shopt -s globstar ¦ cd <directory> || exit
    <simple> & wait ¦ until <simple>; do break; done ¦ set -- <path> <path>; shift; rm -rf "$1" ¦ read -r target <<< <path>; rm -rf "$target"
    target=src; target+=/lib; rm -rf "$target" ¦ target=dist; printf -v target <directory>; rm -rf "$target" ¦ cd -P <directory>/..
    target=dist; change() { target=<directory>; }; change; rm -rf "$target" ¦ cd <directory>; cd ..; <simple> ¦ cd <directory> | cat
    target=<directory>; cd "$target"; <local> ¦ IFS=/; target=<file>; rm -rf $target; unset IFS ¦ options=-r; rm $options <directory>
    CDPATH=src; cd lib && <local> ¦ rm() { command rm -r "$@"; }; rm <path> ¦ time <simple> ¦ GLOBIGNORE=README.md; rm -rf <directory>/*
    for item in <file> <file>; do cp <file> "$item"; done ¦ for item in <file> <file>; do for other in <file> <file>; do mv $item $other; done; done
    for item in <glob>; do mv "$item" "$item.bak"; done; rm -f notes.md.bak src/a.js.bak
    option=--hard; git reset $option ¦ name=<branch>; git checkout -f "$name" ¦ name=<branch>; git push origin "$name"`,
  local: `rm -f a.js ¦ rm -rf * ¦ rm -rf lib ¦ rm -f ../notes.md ¦ echo text > a.js ¦ mv a.js b.js ¦ mv ../notes.md . ¦ git <discard>
    git <save>`,
};

export const COMMAND_GRAMMAR: Grammar = Object.fromEntries(
  Object.entries({ ...WORDS, ...FILE_COMMANDS, ...GIT_COMMANDS, ...COMPOUND_COMMANDS }).map(
    ([name, text]) => [name, listAlternatives(text)],
  ),
);
