import { describe, expect, test } from "vitest";
import type { NamedReference } from "../../../app/languages/analyzer.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { parseMaskingRegions } from "../../../app/languages/bash/masking-regions.ts";
import { walkCode } from "../../../app/languages/code-readers.ts";
import type { Span } from "../../../app/text/span.ts";
import { parseCommandTable } from "../command-table.ts";

const joinNames = (references: NamedReference[]): string => references.map(({ name }) => name).join(" ");
const sliceSpans = (text: string, spans: Span[]): string[] =>
  spans.map(({ start, end }) => text.slice(start, end));
const parsePairs = (table: string[]) => table.map((line) => line.split(/ ⇒ ?/) as [string, string]);

describe("what will run", () => {
  test.each(parseCommandTable`
    true && probe || true
    ls ./build#old; probe
    true &⏎probe
    ! time probe
    A=1 >out probe
    pro\⏎be
    p'ro'"b"\e
    $'\160robe'
    echo $(probe)
    echo "a ˋprobeˋ"
    echo ˋecho \ˋprobe\ˋˋ
    echo "$\⏎(probe)"
    echo $\⏎(probe)
    echo "$\⏎\⏎(probe)"
    echo "$\⏎{a:-$(probe)}"
    echo $(echo ")"; probe)
    echo $(case a in a) probe;; esac)
    echo $(# )⏎probe)
    echo ＄{a:-$(probe)}
    echo "＄{a:-'$(probe)'}"
    echo ＄{a/b/$(probe)}
    echo ＄{a:$(probe)}
    echo ＄{a[$(probe)]}
    echo ＄{ probe; }
    echo $((1 + $(probe)))
    echo $[$(probe)]
    echo $((probe) )
    echo {a,$(probe)}
    echo @(a|$(probe))
    echo [$(probe)]
    echo $"$(probe)"
    echo '\'; probe #'
    echo \#; probe
    echo a # b \⏎probe
    (( a[$(probe)] ))
    [[ -n $(probe) ]]
    [[ a =~ $(probe) ]]
    [[ 'a[$(probe)]' -eq 1 ]]
    let 'a[$(probe)]'
    printf -v 'a[$(probe)]' b
    test -v 'a[$(probe)]'
    b='a[$(probe)]'; echo $((b))
    a=$(probe)
    mise exec node@20 -- probe
    pixi run probe
    nvm exec 20 probe
    npx concurrently ls "probe a"
    hyperfine ls 'probe a' -w 3
    watchexec -e ts -- probe
    nodemon --exec 'probe a'
    vagrant ssh -c probe
    gcloud compute ssh box --command probe
    adb -s one shell probe
    heroku run probe
    a[ ]$(probe)
    a[ ]ˋprobeˋ
    a=(b $(probe))c
    echo $(( '$(probe)' ))
    echo ＄{a['$(probe)']}
    a=(['$(probe)']=1)
    declare -a a='($(probe))'
    compgen -W '$(probe)'
    mapfile -C probe
    a=(b $(probe))
    a[$(probe)]=1
    export a=$(probe)
    declare -a a=($(probe))
    diff <(probe) a
    tee >(probe)
    cat < $(probe)
    cat <<< $(probe)
    cat <<EOF⏎$(probe)⏎EOF
    cat <<EOF⏎'ˋprobeˋ'⏎EOF
    cat <<EOF⏎$\⏎(probe)⏎EOF
    cat <<EOF; probe⏎text⏎EOF
    cat <<EOF⏎EO\⏎F⏎probe⏎EOF
    cat <<'EOF'⏎text\⏎EOF⏎probe
    bash <<'EOF'⏎probe⏎EOF
    sh <<< probe
    echo probe | sh
    printf 'true\nprobe\n' | bash
    echo probe > a.sh; sh a.sh
    if probe; then :; fi
    until true; do probe; done
    for a in $(probe); do :; done
    for ((a = $(probe); ; )); do :; done
    case $(probe) in a) ;; esac
    case a in $(probe)) ;; esac
    f() { probe; }
    coproc probe
    env A=1 bash -c 'probe x'
    env -i -u A -- probe
    env -S 'probe a'
    bash -lc probe
    bash -euo pipefail -c probe
    bash -c -- probe
    bash --norc +x -c 'true; probe'
    sh -c "sh -c \"sh -c 'probe'\""
    sh -c 'exec "$@"' _ probe
    sh -c '$0' probe
    eval 'pro''be' a
    trap probe EXIT
    alias a='probe -l'
    read 'a[$(probe)]'
    a=probe; $a
    a=pro; b=be; $a$b
    ＄{a:-probe}
    sudo -u root -E A=1 probe
    su - ada -c probe
    nohup nice -n 5 timeout -s KILL 5 stdbuf -oL probe
    command exec -a name probe
    /usr/bin/time -f %e probe
    flock lock probe
    flock lock -c probe
    watch -n1 'ls | probe'
    xargs -0 -n1 -I{} probe {}
    xargs -i probe {}
    xargs sh -c 'probe "$@"' _
    parallel probe ::: a b
    find . -exec true \; -execdir probe {} +
    fd -x probe
    ssh -p 22 host 'cd a && probe'
    docker run --rm -e A=1 -v a:/b image probe
    docker run --entrypoint probe image
    docker compose exec -T web sh -c probe
    kubectl exec -it pod -- probe
    npx -y probe
    uv run --with a probe
    git -c alias.a='!probe' a
    git rebase --exec probe main
    git submodule foreach probe
    GIT_SSH_COMMAND='probe -v' git fetch
    PS4='$(probe)' bash -x a.sh
    ssh -o ProxyCommand=probe host
    tar --checkpoint-action=exec=probe -cf a b
    awk 'BEGIN { system("probe a") }'
    python3 -c 'import os; os.system("probe a")'
  `)("finds the program in %s", (command) => {
    expect(analyzeBashScript(command).programs.map(({ name }) => name)).toContain("probe");
  });

  test.each(parseCommandTable`
    echo probe
    echo '$(probe)'
    echo "\$(probe)"
    echo "\\\$\⏎(probe)"
    echo '$\⏎(probe)'
    echo a # ; probe
    cat <<'EOF'⏎$(probe)⏎EOF
    cat <<EOF⏎probe⏎EOF
    command -v probe
    sudo -u probe ls
    sh -c ls probe
    find . -name probe
    docker run probe
    ssh probe
  `)("takes no data for a program in %s", (command) => {
    expect(analyzeBashScript(command).programs.map(({ name }) => name)).not.toContain("probe");
  });

  test.each(
    parsePairs(parseCommandTable`
    echo a > b 2>> c 2>&1 >/dev/null ⇒ b c
    cp a b c/ ⇒ c/
    sed -i.bak -e s/a/b/ c d ⇒ c d
    sed -i '' s/a/b/ c ⇒ c
    sed s/a/b/ c ⇒
    curl -o a example.com | tee -a b ⇒ a b
    dd if=a of=b ⇒ b
    tar czf a.tgz b ⇒ a.tgz
    git diff --output=a ⇒ a
    sh -c 'touch "a b"' ⇒ a b
  `),
  )("lists the files that %s writes", (command, files) =>
    expect(joinNames(analyzeBashScript(command).writes)).toBe(files),
  );

  test.each(
    parsePairs(parseCommandTable`
    curl -H 'Host: a.example' https://ada:pw@b.example:8443/c ⇒ b.example
    curl https://a.example@b.example/ ⇒ b.example
    wget -q a.example/b ⇒ a.example
    ssh -i key ada@a.example ls ⇒ a.example
    scp a ada@b.example:c ⇒ b.example
    git clone git@a.example:b/c.git ⇒ a.example
    pip install --index-url https://a.example/simple b ⇒ a.example
    psql postgres://ada:pw@a.example/b ⇒ a.example
    cat < /dev/tcp/a.example/80 ⇒ a.example
    echo https://a.example ⇒
    git commit -m https://a.example ⇒
  `),
  )("lists the hosts that %s contacts", (command, hosts) =>
    expect(joinNames(analyzeBashScript(command).hosts)).toBe(hosts),
  );

  test("tokenizes a nested script as a script", () => {
    const command = `if sh -c 'ls -l "$A"'; then :; fi # note`;
    const tokens = analyzeBashScript(command).tokens.map(
      ({ start, end, role }) => `${role} ${command.slice(start, end)}`,
    );
    expect(tokens).toEqual(
      expect.arrayContaining([
        "keyword if",
        "program sh",
        "program ls",
        "flag -l",
        "expansion $A",
        "operator ;",
        "comment # note",
      ]),
    );
  });
});

describe("what a mask may cover", () => {
  test.each(
    parsePairs(parseCommandTable`
    KEY=a;id ⇒ a¦id
    KEY="a$(id)b"'c' ⇒ a¦id¦b¦c
    KEY=a\ b ⇒ a¦ b
    sh -c 'KEY=a;id' ⇒ sh¦-c¦a¦id
    echo 'KEY=a;id' ⇒ echo¦KEY=a;id
    echo 'KEY=a;id' | sh ⇒ echo¦a¦id¦sh
    id # a⏎id ⇒ id¦ a¦id
    cat <<EOF⏎a $B⏎c⏎EOF ⇒ cat¦a ¦c
    echo "a⏎b" ⇒ echo¦a¦b
  `),
  )("is only the plain data of %s", (command, literals) => {
    expect(sliceSpans(command, parseMaskingRegions(command, walkCode)!.literals).join("¦")).toBe(literals);
  });

  test.each(parseCommandTable`
    KEY=value; eval "$KEY"
    KEY=value; $KEY
    KEY=value; B=$KEY; sh -c "echo $B"
    KEY=value; echo $KEY | sh
    KEY=value; rm "$KEY"
    KEY=value; curl "https://$KEY.example/"
    KEY=value; echo $((KEY))
    KEY=value; cd $KEY
    KEY=value; cat < $KEY
    export KEY=value; printenv KEY | bash
    KEY=value python3 -c 'import os; os.system(os.environ["KEY"])'
    echo KEY=value > a; . ./a; $KEY
  `)("knows that the value is run or names a target in %s", (command) => {
    expect(sliceSpans(command, analyzeBashScript(command).executableSpans).join()).toContain("value");
  });

  test.each(parseCommandTable`
    KEY=value ./job.sh
    KEY=value; curl -H "Authorization: $KEY" https://example.com
    KEY=value; curl "https://example.com/?key=$KEY"
    KEY=value; echo "$KEY" | docker login --password-stdin
    sh -c 'KEY=value ./job.sh'
    echo KEY=value >> .env
  `)("knows that the value is only data in %s", (command) => {
    expect(sliceSpans(command, analyzeBashScript(command).executableSpans).join()).not.toContain("value");
  });
});
