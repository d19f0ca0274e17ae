import { type CallSpec, createCallTable, getOption, isEnabled } from "../code/call-spec.ts";
import {
  getParentPath,
  hasNoFilter,
  matchCallee,
  returnArgument,
  returnJoinedPath,
  returnListing,
  returnResolvedPath,
  returnText,
} from "../code/results.ts";
import { createText, getStaticText, joinValues } from "../code/values.ts";

/** The name of a `file:` URL. Its text is the path. */
export const FILE_URL = "file-url";

export const JAVASCRIPT_CALLS = createCallTable(() => [
  ...listProcessCalls(),
  ...listFileCalls(),
  ...listNetworkCalls(),
  ...listDatabaseCalls(),
  ...listValueCalls(),
]);

/** Returns the one name under which the table lists a module or global that has several. */
export function normalizeName(name: string): string {
  return name
    .replace(/^(?:node:|npm:|(?:globalThis|global|window|self|process\.mainModule)\.)|\.default$/g, "")
    .replace(/^(?:fs[./]promises|fs-extra|graceful-fs)(?![\w-])/, "fs")
    .replace(/^path[./](?:posix|win32)\b/, "path");
}

function listProcessCalls(): CallSpec[] {
  return [
    {
      names:
        "{child_process.,}execSync {child_process,shelljs}.exec execa.{execaCommand,execaCommandSync,command,commandSync} {,zx.,bun.,Bun.,execa.}$",
      runsShell: [0],
    },
    {
      names:
        "{child_process.,}{spawnSync,execFileSync} child_process.{spawn,execFile} execa execa.{execa,execaSync,sync} cross-spawn cross-spawn.{sync,spawn}",
      starts: [0],
      arguments: [1],
    },
    { names: "{Bun,bun}.{spawn,spawnSync} Deno.run", starts: ["cmd", 0] },
    { names: "Deno.Command", starts: [0], arguments: ["args"] },
    {
      names: "eval vm.{runInThisContext,runInNewContext,runInContext,Script,compileFunction}",
      evaluates: [0],
    },
    { names: "Function", evaluates: [-1] },
    { names: "{child_process,fs}.?", finding: "calls-computed-function" },
    {
      names: "atob zlib.{gunzipSync,inflateSync,brotliDecompressSync} String.fromCharCode",
      origin: "decoded",
    },
    {
      names: "{buffer.,}Buffer.from",
      when: ({ args }) => /^(?:base64|hex)/.test(getStaticText(args[1]) ?? ""),
      origin: "decoded",
    },
    { names: "console.{log,info,warn,error} process.stdout.write", prints: true },
  ];
}

function listFileCalls(): CallSpec[] {
  return [
    { names: "fs.{rm,rmdir}{,Sync} Deno.remove{,Sync}", deletes: [0], recursive: "recursive" },
    { names: "fs.unlink{,Sync}", deletes: [0] },
    {
      names:
        "fs.{remove,emptyDir}{,Sync} rimraf rimraf.{sync,rimraf,rimrafSync} del del.{deleteAsync,deleteSync,sync}",
      deletes: [0],
      recursive: true,
    },
    { names: "shelljs.rm", deletes: [-1], recursive: true },
    {
      names:
        "fs.{writeFile,outputFile,writeJson,outputJson}{,Sync} Deno.{writeFile,writeTextFile}{,Sync} {Bun,bun}.write",
      writes: [0],
      content: [1],
    },
    { names: "fs.appendFile{,Sync}", writes: [0], content: [1], keepsContent: true },
    { names: "fs.createWriteStream fs.truncate{,Sync}", writes: [0] },
    { names: "fs.{chmod,chown}{,Sync}", writes: [0], keepsContent: true },
    { names: "fs.{symlink,link}{,Sync}", reads: [0], writes: [1], keepsContent: true },
    { names: "fs.mkdtemp{,Sync} Deno.makeTemp{Dir,File}{,Sync}", origin: "temporary-path" },
    { names: "fs.open{,Sync}", writes: [0], mode: [1] },
    {
      names:
        "fs.{readFile,readJson}{,Sync} fs.createReadStream Deno.{readFile,readTextFile}{,Sync} {Bun,bun}.file",
      reads: [0],
    },
    { names: "fs.{copyFile,cp,copy}{,Sync} Deno.copyFile{,Sync}", reads: [0], writes: [1] },
    { names: "fs.{rename,move}{,Sync} Deno.rename{,Sync}", moves: [0], writes: [1] },
    { names: "{process,Deno}.chdir zx.cd shelljs.cd", changesDirectory: [0] },
    {
      names: "fs.{exists,stat,access}{,Sync} *.{startsWith,endsWith,includes,replace,toBe,toEqual,toContain}",
    },
  ];
}

function listNetworkCalls(): CallSpec[] {
  const address = ["url", "hostname", "host", 0];
  return [
    {
      names:
        "fetch node-fetch undici.{fetch,request} {axios,got,ky}{,.get,.delete,.head} {http,https}.{get,request} WebSocket ws",
      contacts: address,
      sends: ["body", "data", "json"],
      origin: "network",
    },
    { names: "axios.{post,put,patch}", contacts: address, sends: [1], origin: "network" },
    { names: "{got,ky}.{post,put,patch}", contacts: address, sends: ["body", "json"], origin: "network" },
    {
      names: "{net,tls}.{connect,createConnection} net.Socket().connect Deno.connect",
      contacts: ["host", "hostname", 1],
      opensSocket: true,
      origin: "network",
    },
    { names: "net.{Socket,createServer}", opensSocket: true },
  ];
}

function listDatabaseCalls(): CallSpec[] {
  return [
    {
      names:
        "*.{query,execute,exec,run,prepare,raw,unsafe,sql,$executeRaw,$executeRawUnsafe,$queryRaw,$queryRawUnsafe} sql postgres() @neondatabase/serverless.neon()",
      queries: ["sql", "text", 0],
    },
    { names: "*.deleteMany", when: hasNoFilter, finding: "changes-every-row" },
    { names: "*.deleteMany", finding: "changes-rows" },
    {
      names: "*.destroy",
      when: (call) => isEnabled(getOption(call, "truncate")) || getOption(call, "where")?.fields?.size === 0,
      finding: "changes-every-row",
    },
    { names: "*.{del,delete}", when: matchCallee(/^knex(?:\(\))+\.\w+$/), finding: "changes-every-row" },
    { names: "*.sync", when: (call) => isEnabled(getOption(call, "force")), finding: "resets-database" },
    { names: "*.{drop,truncate}", when: hasNoFilter, finding: "drops-table" },
    { names: "*.{dropTable,dropTableIfExists,dropCollection,dropAllTables}", finding: "drops-table" },
    { names: "*.{dropDatabase,flushall,flushAll,flushdb,flushDb}", finding: "drops-database" },
  ];
}

function listValueCalls(): CallSpec[] {
  return [
    { names: "os.homedir", returns: returnText("~") },
    { names: "os.tmpdir", returns: returnText("/tmp") },
    { names: "{process,Deno}.cwd", returns: returnText(".") },
    { names: "path.join", returns: returnJoinedPath },
    { names: "path.resolve", returns: returnResolvedPath },
    { names: "path.dirname", returns: ({ args, span }) => getParentPath(args[0], span) },
    { names: "fs.readdir{,Sync}", returns: returnListing(({ span }) => createText("*", span)) },
    {
      names:
        "String String.raw path.normalize {url.,}fileURLToPath fs.realpathSync util.promisify drizzle-orm.sql{,.raw}",
      returns: returnArgument(0),
    },
    { names: "URL", when: ({ args }) => args.length === 1, returns: returnArgument(0) },
    {
      names: "URL url.URL",
      when: ({ args }) => args[1]?.name === FILE_URL && /^[\w.][^:%?#]*$/.test(getStaticText(args[0]) ?? ""),
      returns: ({ args, span }) => joinValues([getParentPath(args[1], span)!, args[0]!], "/", span),
      resultName: FILE_URL,
    },
    { names: "*.{trim,toString,bind}", returns: returnArgument("this") },
    {
      names: "*.join",
      returns: ({ callee, args, span }) =>
        callee.receiver?.items && joinValues(callee.receiver.items, args[0] ?? ",", span),
    },
  ];
}
