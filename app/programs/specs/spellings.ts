import type { Spellings } from "../spellings.ts";

/** These hold for any program, unless the short option takes a value or the program's own spellings list it. */
export const CONVENTIONAL_OPTIONS = "-f,--force -r,-R,--recursive -d,--delete -a,--all -g,--global -y,--yes";

const GIT_MERGE_OPTIONS = "-e,--edit -s,--strategy -X,--strategy-option -S,--gpg-sign";
const GIT_FETCH_OPTIONS = "-a,--append -t,--tags -p,--prune -j,--jobs -k,--keep";
const GIT_SWITCH_OPTIONS = "-m,--merge -d,--detach -t,--track";
const GIT_PICK_OPTIONS = "-n,--no-commit -e,--edit -s,--signoff -m,--mainline -X,--strategy-option";

export const GIT_SPELLINGS: Spellings = {
  verbs: { add: "stage", "remote remove": "remote rm", "stash push": "stash save" },
  verbGroups: "bisect lfs notes reflog remote sparse-checkout stash submodule worktree",
  options: {
    "": "-q,--quiet -v,--verbose",
    add: "-n,--dry-run -i,--interactive -p,--patch -e,--edit -u,--update -N,--intent-to-add -A,--no-ignore-removal,--all",
    branch:
      "-D,--delete+--force -m,--move -M,--move+--force -c,--copy -C,--copy+--force -t,--track -u,--set-upstream-to " +
      "-r,--remotes -l,--list",
    checkout: `${GIT_SWITCH_OPTIONS} -p,--patch`,
    "cherry-pick": GIT_PICK_OPTIONS,
    clean: "-n,--dry-run -i,--interactive -e,--exclude -d",
    clone: "-n,--no-checkout -l,--local -s,--shared -o,--origin -b,--branch -u,--upload-pack -c,--config",
    commit:
      "-n,--no-verify -m,--message -F,--file -c,--reedit-message -C,--reuse-message -s,--signoff -e,--edit " +
      "-S,--gpg-sign -i,--include -p,--patch -o,--only",
    config: "-f,--file -l,--list -e,--edit",
    fetch: `${GIT_FETCH_OPTIONS} -P,--prune-tags`,
    merge: `${GIT_MERGE_OPTIONS} -m,--message`,
    mv: "-n,--dry-run",
    pull: `${GIT_MERGE_OPTIONS} ${GIT_FETCH_OPTIONS} -r,--rebase`,
    push: "-f,--force-with-lease,--force -n,--dry-run -u,--set-upstream -o,--push-option --branches,--all",
    rebase: `${GIT_MERGE_OPTIONS} -i,--interactive -f,--force-rebase -m,--merge -x,--exec -r,--rebase-merges`,
    reset: "-p,--patch -N,--intent-to-add",
    restore: "-s,--source -S,--staged -W,--worktree -m,--merge -p,--patch",
    revert: GIT_PICK_OPTIONS,
    rm: "-n,--dry-run",
    stash: "-k,--keep-index -S,--staged -p,--patch -u,--include-untracked -m,--message",
    switch: `${GIT_SWITCH_OPTIONS} -c,--create -C,--force-create -f,--discard-changes,--force`,
    tag: "-l,--list -v,--verify -a,--annotate -m,--message -F,--file -s,--sign -u,--local-user",
    worktree: "-d,--detach",
  },
};

export const GITHUB_SPELLINGS: Spellings = {
  verbs: { "* list": "* ls", "* create": "* new", "pr checkout": "co", "secret delete": "secret remove" },
  verbGroups: "*",
  valueOptions: ["-X", "--method"],
  options: {
    "": "-R,--repo",
    api: "-X,--method -f,--raw-field -F,--field -H,--header",
    "pr create": "-d,--draft -B,--base -f,--fill -a,--assignee -r,--reviewer",
    "pr merge": "-d,--delete-branch -m,--merge -r,--rebase -s,--squash",
    "pr review": "-a,--approve -c,--comment -r,--request-changes",
  },
  method: {
    option: "--method",
    verb: "api",
    defaults: [{ value: "POST", withOption: ["--raw-field", "--field", "--input"] }, { value: "GET" }],
  },
};

export const CURL_SPELLINGS: Spellings = {
  options: {
    "":
      "-X,--request -d,--data-ascii,--data-binary,--data-raw,--data-urlencode,--data -F,--form-string,--form " +
      "-T,--upload-file -G,--get -I,--head -H,--header -k,--insecure -L,--location -o,--output -O,--remote-name " +
      "-u,--user -b,--cookie -x,--proxy -s,--silent -v,--verbose -f,--fail -K,--config",
  },
  method: {
    option: "--request",
    defaults: [
      { value: "HEAD", withOption: ["--head"] },
      { value: "PUT", withOption: ["--upload-file"] },
      { value: "GET", withOption: ["--get"] },
      { value: "POST", withOption: ["--data", "--form", "--json"] },
      { value: "GET" },
    ],
  },
};

export const WGET_SPELLINGS: Spellings = {
  options: { "": "-O,--output-document -P,--directory-prefix -m,--mirror -q,--quiet" },
  method: {
    option: "--method",
    defaults: [{ value: "POST", withOption: ["--post-data", "--post-file"] }, { value: "GET" }],
  },
};

const SAVE_OPTIONS = "-D,--save-dev -E,--save-exact -O,--save-optional -P,--save-prod";

export const NPM_SPELLINGS: Spellings = {
  verbs: {
    install: "add, i, in, ins, inst, insta, instal, isnt, isnta, isntal, isntall",
    uninstall: "unlink, remove, rm, r, un",
    update: "u, up, upgrade, udpate",
    ci: "clean-install, ic, install-clean, isntall-clean",
    "install-test": "it",
    "install-ci-test": "cit, sit, clean-install-test",
    exec: "x",
    init: "create, innit",
    link: "ln",
    rebuild: "rb",
    dedupe: "ddp",
    config: "c",
    view: "v, info, show",
    ls: "list",
    version: "verison",
    owner: "author",
    adduser: "add-user",
    "dist-tag": "dist-tags",
  },
  verbGroups: "cache config dist-tag owner token",
  options: { "": `${SAVE_OPTIONS} -S,--save -w,--workspace -ws,--ws,--workspaces -C,--prefix` },
};

export const PNPM_SPELLINGS: Spellings = {
  verbs: {
    install: "i",
    "add *": "install *",
    remove: "rm, un, uni, uninstall",
    update: "up, upgrade",
    "install-test": "it",
    link: "ln",
    list: "ls",
    rebuild: "rb",
  },
  verbGroups: "config store",
  options: { "": `${SAVE_OPTIONS} -F,--filter -C,--dir -w,--workspace-root` },
};

export const YARN_SPELLINGS: Spellings = {
  verbs: { upgrade: "up" },
  verbGroups: "cache config global npm",
  options: { "": "-D,--dev -E,--exact -O,--optional -P,--peer" },
};

export const BUN_SPELLINGS: Spellings = {
  verbs: { install: "i", add: "a", "add *": "install *", remove: "rm" },
  options: { "": "-d,-D,--dev -E,--exact -F,--filter" },
};

export const PIP_SPELLINGS: Spellings = {
  options: {
    install: "-U,--upgrade -r,--requirement -e,--editable -i,--index-url -t,--target -f,--find-links",
  },
};

export const CARGO_SPELLINGS: Spellings = {
  verbs: { build: "b", check: "c", doc: "d", run: "r", test: "t", remove: "rm" },
  options: { "": "-p,--package -r,--release -F,--features -j,--jobs", publish: "-n,--dry-run" },
};

export const BREW_SPELLINGS: Spellings = { verbs: { uninstall: "remove, rm", list: "ls", update: "up" } };

export const APT_SPELLINGS: Spellings = {
  programs: { "apt-get": "apt" },
  options: { "": "-y,--assume-yes,--yes" },
};

const CONTAINER_VERBS = "attach commit cp create exec kill logs pause restart rm run start stop".split(" ");
const IMAGE_VERBS = "build load pull push save tag".split(" ");

export const DOCKER_SPELLINGS: Spellings = {
  programs: { "docker-compose": "docker compose", "podman-compose": "podman compose" },
  verbs: {
    ...Object.fromEntries(CONTAINER_VERBS.map((verb) => [`container ${verb}`, verb])),
    ...Object.fromEntries(IMAGE_VERBS.map((verb) => [`image ${verb}`, verb])),
    "image build": "build, buildx build, buildx b, builder build",
    "container ls": "ps, container ps",
    "image ls": "images",
    "image rm": "rmi, image rmi",
    "* rm": "* remove",
    "* ls": "* list",
  },
  verbGroups: "builder buildx compose container context image network secret service stack system volume",
  options: {
    "container rm": "-v,--volumes",
    "container run": "-d,--detach -e,--env -p,--publish -u,--user -v,--volume -w,--workdir --net,--network",
    "container exec": "-d,--detach -e,--env -u,--user -w,--workdir",
    "image build": "-f,--file -t,--tag",
    compose: "-f,--file -p,--project-name -d,--detach",
    "compose down": "-v,--volumes -t,--timeout",
    "compose rm": "-v,--volumes -f,--force -s,--stop",
  },
};

/** The singular name of each resource type, and then its other names. */
const KUBERNETES_RESOURCES = [
  "namespace namespaces ns",
  "pod pods po",
  "deployment deployments deploy",
  "service services svc",
  "node nodes no",
  "secret secrets",
  "configmap configmaps cm",
  "statefulset statefulsets sts",
  "daemonset daemonsets ds",
  "ingress ingresses ing",
  "job jobs",
  "cronjob cronjobs cj",
  "persistentvolume persistentvolumes pv",
  "persistentvolumeclaim persistentvolumeclaims pvc",
  "customresourcedefinition customresourcedefinitions crd crds",
].map((names) => names.split(" ").map((name) => `* ${name}`));

export const KUBECTL_SPELLINGS: Spellings = {
  verbs: Object.fromEntries(KUBERNETES_RESOURCES.map(([name, ...aliases]) => [name!, aliases.join(", ")])),
  verbSeparator: "/",
  options: {
    "": "-n,--namespace -A,--all-namespaces -f,--filename -k,--kustomize -l,--selector -o,--output -c,--container",
    logs: "-f,--follow",
  },
};

export const HELM_SPELLINGS: Spellings = {
  verbs: { uninstall: "del, delete, un", list: "ls" },
  options: { "": "-n,--namespace -f,--values -A,--all-namespaces", upgrade: "-i,--install" },
};

export const MAKE_SPELLINGS: Spellings = {
  programs: { gmake: "make" },
  options: { "": "-f,--makefile,--file -C,--directory -B,--always-make -n,--just-print,--recon,--dry-run" },
};

export const JVM_BUILD_SPELLINGS: Spellings = {
  programs: { gradlew: "gradle", mvnw: "mvn" },
  takesSeveralGoals: true,
  valueOptions: ["-D", "-P", "-pl", "-x", "--define", "--exclude-task", "--projects", "--tests"],
  options: { "": "-D,--define -x,--exclude-task -pl,--projects" },
};

/** For a command line that matches, another that it may amount to. `$*` stands for any arguments. */
export const IMPLIED_COMMANDS: [pattern: RegExp, replacement: string][] = [
  [/^(p?npm) (?:-\S+ )*(?:it|cit|sit|install-test|install-ci-test|clean-install-test)(?= |$)/, "$1 install"],
  [/^npm (?:-\S+ )*(?:cit|sit|install-ci-test|clean-install-test)(?= |$)/, "npm ci"],
  [/^p?npm (?:\S+ ){0,4}pkg set (?:\S+ ){0,16}?scripts[.[][^\s=]*=/, ""],
  [/^(?:node (?:-\S+ )*(?:\S*\/)?)?(npm|npx|pnpm|yarn)(?:-cli)?\.c?js(?= |$)/, "$1"],
  [/^git-(?=[a-z])/, "git "],
  [/^git[ -](?:\S+ ){0,4}(?:subtree (?:\S+ ){0,4}push|send-pack|http-push)(?: .*|$)/s, "git push $*"],
];
