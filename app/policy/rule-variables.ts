// Decides which variable prefixes a rule may store. A rule matches only the same variables, with the same values.

/** Variables whose value is a mode, a level or a locale, and never a program, a path or a host. */
const MODE_VARIABLE =
  /^(?:(?:NODE|RAILS|RACK|MIX|APP|FLASK|DJANGO)_ENV|(?:\w+_)?LOG_?LEVEL|RUST_(?:LOG|BACKTRACE)|DEBUG|TZ|LANG|LC_ALL|TERM|GOOS|GOARCH|CARGO_TERM_COLOR|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8))$/;
const MODE_VALUE = /^[a-z\d*][\w*:,=.-]{0,31}$/i;
/** Any other variable may only be a switch or a small number. */
const SWITCH_VALUE = /^(?:\d{1,4}|true|false)$/;
/** Variables that decide what runs or where, that turn off a check, or that hold a secret. */
const UNSAFE_VARIABLE =
  /^(?:LD_|DYLD_|GIT_|GH_|BASH|ZSH|ZDOT|PS\d|NODE_|NPM_|PNPM_|YARN_|BUN_|DENO_|COREPACK_|PYTHON|PYTEST_|PIP_|UV_|PERL|RUBY|BUNDLE_|GEM_|JAVA|CARGO_|RUSTC|RUSTUP|MAKE|MISE_|LESS|XDG_|SSH_|SSL_|DOCKER_|KUBE|AWS_|GO(?!MAXPROCS$)[A-Z]+$)|^(?:ENV|IFS|CC|CXX|CPP|LD|AR|AS|RM|FC|PWD|POSIXLY_CORRECT)$|PATH|HOME|DIR|ROOT|PREFIX|SHELL|EDITOR|VISUAL|PAGER|BROWSER|OPT|FLAGS|ARGS|CONFIG|RC$|FILE|COMMAND|CMD|BIN|EXE|WRAPPER|RUNNER|LOAD|PLUGIN|MODULE|PROXY|HOST|URL|TLS|INSECURE|PASS|PW|SECRET|TOKEN|KEY|AUTH|CRED|PIN|OTP|CODE/;

export function isStorableAssignment(assignment: string): boolean {
  const [, name, value = ""] = /^([A-Z][A-Z\d_]{0,47})=(.*)$/.exec(assignment) ?? [];
  if (name === undefined) return false;
  return MODE_VARIABLE.test(name)
    ? MODE_VALUE.test(value)
    : !UNSAFE_VARIABLE.test(name) && SWITCH_VALUE.test(value);
}
