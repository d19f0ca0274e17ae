import { type CallSpec, createCallTable, getArgument } from "../code/call-spec.ts";
import {
  formatTemplate,
  getParentPath,
  hasNoFilter,
  hasTextArgument,
  matchCallee,
  returnArgument,
  returnListing,
  returnResolvedPath,
  returnText,
  splitCommandLine,
} from "../code/results.ts";
import {
  concatenate,
  createOpaque,
  createText,
  getStaticText,
  joinValues,
  resolvePath,
} from "../code/values.ts";

export const PATH_OBJECT = "pathlib.Path()";
const HTTP_CLIENTS =
  "{requests,httpx,requests.Session(),requests.session(),httpx.Client(),httpx.AsyncClient(),aiohttp.ClientSession()}";

export const PYTHON_CALLS = createCallTable(() => [
  ...listProcessCalls(),
  ...listFileCalls(),
  ...listNetworkCalls(),
  ...listDatabaseCalls(),
  ...listValueCalls(),
]);

function listProcessCalls(): CallSpec[] {
  return [
    {
      names:
        "{os,posix,nt}.{system,popen} {subprocess,commands}.{getoutput,getstatusoutput} asyncio.create_subprocess_shell pexpect.{run,spawn} get_ipython().system",
      runsShell: [0, "cmd", "command"],
    },
    {
      names: "subprocess.{run,call,check_call,check_output,Popen} pty.spawn os.startfile",
      starts: [0, "args"],
    },
    { names: "asyncio.create_subprocess_exec", starts: [0], arguments: [1] },
    {
      names: "os.exec{l,le,lp,lpe,v,ve,vp,vpe} os.posix_spawn{,p}",
      starts: [0],
      arguments: [1],
      repeatsProgram: true,
    },
    { names: "os.spawn{l,le,lp,lpe,v,ve,vp,vpe}", starts: [1], arguments: [2], repeatsProgram: true },
    { names: "exec eval", evaluates: [0] },
    {
      names: "{os,subprocess,shutil,builtins,__builtins__}.? ? {globals,vars}().?",
      when: ({ callee }) => callee.receiver !== undefined,
      finding: "calls-computed-function",
    },
    { names: "marshal.{load,loads}", origin: "decoded" },
    {
      names:
        "base64.{b64,b32,b16,a85,b85,urlsafe_b64,standard_b64}decode base64.decodebytes binascii.{unhexlify,a2b_base64,a2b_hex} {bytes,bytearray}.fromhex codecs.decode {zlib,gzip,bz2,lzma}.decompress",
      origin: "decoded",
    },
    { names: "os.dup2", redirectsStreams: true },
    { names: "print sys.stdout.write sys.stdout.buffer.write", prints: true },
  ];
}

function listFileCalls(): CallSpec[] {
  return [
    {
      names: "shutil.rmtree distutils.dir_util.remove_tree send2trash.send2trash",
      deletes: [0, "path"],
      recursive: true,
    },
    { names: "os.{remove,unlink}", deletes: [0, "path"] },
    { names: "*.unlink", when: ({ args }) => args.length === 0, deletes: ["this"] },
    {
      names: "open {io,codecs,gzip,bz2,lzma,aiofiles,os}.open",
      writes: [0, "file"],
      mode: [1, "mode", "flags"],
    },
    { names: `${PATH_OBJECT}.open`, writes: ["this"], mode: [0, "mode"] },
    { names: "*.{write_text,write_bytes}", writes: ["this"], content: [0] },
    { names: `${PATH_OBJECT}.{touch,chmod,symlink_to,hardlink_to}`, writes: ["this"], keepsContent: true },
    { names: "*.{read_text,read_bytes}", reads: ["this"] },
    {
      names: "os.truncate *.{to_csv,to_json,to_parquet,to_excel,savefig}",
      writes: [0, "path"],
    },
    {
      names: "shutil.{copy,copy2,copyfile,copytree}",
      reads: [0, "src"],
      writes: [1, "dst"],
    },
    { names: "os.{chmod,chown}", writes: [0, "path"], keepsContent: true },
    { names: "os.{symlink,link}", reads: [0, "src"], writes: [1, "dst"], keepsContent: true },
    { names: "tempfile.{mkdtemp,TemporaryDirectory}", origin: "temporary-path" },
    { names: "shutil.move os.{rename,renames,replace}", moves: [0, "src"], writes: [1, "dst"] },
    { names: `${PATH_OBJECT}.{rename,replace}`, moves: ["this"], writes: [0, "target"] },
    { names: "os.chdir", changesDirectory: [0, "path"] },
    { names: "os.path.{exists,isfile,isdir,basename} *.{startswith,endswith,replace}" },
  ];
}

function listNetworkCalls(): CallSpec[] {
  const request = { sends: [1, "data", "json", "files", "content", "params"], origin: "network" } as const;
  return [
    {
      names: `${HTTP_CLIENTS}.{get,post,put,patch,delete,head} urllib.request.{urlopen,Request} urllib{,2}.urlopen`,
      contacts: [0, "url"],
      ...request,
    },
    {
      names: `${HTTP_CLIENTS}.{request,stream} urllib3.request urllib3.PoolManager().request`,
      contacts: [1, "url"],
      ...request,
    },
    {
      names: "urllib.request.urlretrieve urllib.urlretrieve",
      contacts: [0, "url"],
      writes: [1, "filename"],
      origin: "network",
    },
    {
      names:
        "http.client.{HTTP,HTTPS}Connection ftplib.FTP smtplib.{SMTP,SMTP_SSL} paramiko.SSHClient().connect websockets.connect",
      contacts: [0, "host", "hostname"],
      origin: "network",
    },
    {
      names: "socket.create_connection socket.socket().{connect,connect_ex}",
      contacts: [0],
      opensSocket: true,
      origin: "network",
    },
    { names: "socket.socket", opensSocket: true, origin: "network" },
  ];
}

function listDatabaseCalls(): CallSpec[] {
  return [
    {
      names:
        "*.{execute,executemany,executescript,exec_driver_sql,execute_sql,raw,sql,query,fetch,fetchval,read_sql}",
      queries: [0, "sql", "query"],
    },
    {
      names: "*.{delete,update}",
      when: matchCallee(/(?:\.objects(?:\.all\(\))?|\.query(?:\(\))?)\.\w+$/),
      finding: "changes-every-row",
    },
    {
      names: "*.delete",
      when: matchCallee(/\.(?:objects|query)\b.*\.(?:filter|filter_by|exclude)\(\)/),
      finding: "changes-rows",
    },
    { names: "*.delete_many", when: hasNoFilter, finding: "changes-every-row" },
    { names: "*.delete_many", finding: "changes-rows" },
    { names: "*.drop_all", finding: "resets-database" },
    {
      names: "django.core.management.call_command call_command",
      when: hasTextArgument(/^(?:flush|reset_db)$/),
      finding: "resets-database",
    },
    {
      names: "*.{drop_collection,drop_table,drop_tables,delete_collection,delete_table}",
      finding: "drops-table",
    },
    {
      names: "*.drop",
      when: (call) => hasNoFilter(call) || matchCallee(/__table__/)(call),
      finding: "drops-table",
    },
    { names: "*.{drop_database,flushall,flushdb}", finding: "drops-database" },
  ];
}

function listValueCalls(): CallSpec[] {
  const path = { resultName: PATH_OBJECT };
  return [
    {
      names: "__import__ importlib.import_module",
      returns: ({ args, label, span }) => ({ ...createOpaque(label, span), name: getStaticText(args[0]) }),
    },
    { names: "{pathlib.,}{Path,PurePath,PosixPath,WindowsPath}", returns: returnResolvedPath, ...path },
    { names: "{pathlib.,}Path.home", returns: returnText("~"), ...path },
    { names: "{pathlib.,}Path.cwd", returns: returnText("."), ...path },
    { names: `${PATH_OBJECT}.{expanduser,resolve,absolute}`, returns: returnArgument("this"), ...path },
    {
      names: `${PATH_OBJECT}.joinpath`,
      returns: ({ callee, args, span }) => resolvePath([callee.receiver ?? callee, ...args], span),
      ...path,
    },
    {
      names: `${PATH_OBJECT}.{iterdir,glob,rglob}`,
      returns: returnListing(({ callee, args, span }) => ({
        ...concatenate([callee.receiver ?? callee, "/", args[0] ?? "*"], span),
        name: PATH_OBJECT,
      })),
    },
    { names: "glob.{glob,iglob}", returns: returnListing(returnArgument(0)) },
    { names: "os.listdir", returns: returnListing(({ span }) => createText("*", span)) },
    { names: "os.getcwd", returns: returnText(".") },
    { names: "tempfile.gettempdir", returns: returnText("/tmp") },
    { names: "os.path.join", returns: returnResolvedPath },
    { names: "os.path.dirname", returns: ({ args, span }) => getParentPath(args[0], span) },
    {
      names:
        "str list sorted tuple compile os.fspath os.path.{expanduser,expandvars,abspath,realpath,normpath} shutil.which textwrap.dedent sqlalchemy.text sqlalchemy.sql.text psycopg{,2}.sql.SQL",
      returns: returnArgument(0),
    },
    { names: "*.{strip,lstrip,encode,as_posix}", returns: returnArgument("this") },
    { names: "shlex.split", returns: ({ args }) => splitCommandLine(args[0]) },
    {
      names: "*.split",
      returns: (call) =>
        call.callee.receiver?.word.fragments[0]?.kind === "verbatim" &&
        (getStaticText(call.args[0]) ?? " ") === " "
          ? splitCommandLine(call.callee.receiver)
          : undefined,
    },
    {
      names: "*.format",
      returns: (call) => call.callee.receiver && formatTemplate(call.callee.receiver, /\{(\w*)\}/g, call),
    },
    {
      names: "*.join",
      returns: (call) =>
        call.args[0]?.items && joinValues(call.args[0].items, getArgument(call, ["this"]) ?? "", call.span),
    },
  ];
}
