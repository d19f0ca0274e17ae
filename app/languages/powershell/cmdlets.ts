// Names are in lower case, since PowerShell ignores case. `this` is a method's object or a cmdlet's pipeline input.
import { type Call, type CallSpec, createCallTable, getArgument, getOption } from "../code/call-spec.ts";
import { getParentPath, returnArgument, returnResolvedPath, returnText } from "../code/results.ts";
import { concatenate, createText, getStaticText, joinValues, type Value } from "../code/values.ts";

const PATH = ["path", "literalpath", "filepath", 0, "this"];
const DESTINATION = ["destination", "destinationpath", "newname", 1];
const SPECIAL_FOLDERS: Record<string, string> = {
  userprofile: "~",
  mydocuments: "~/Documents",
  personal: "~/Documents",
  desktop: "~/Desktop",
  windows: "C:/Windows",
};

/** A parameter may be abbreviated. Of the names that it is a prefix of, the first applies. */
export const PARAMETER_NAMES =
  "recurse path force filter literalpath include exclude whatif confirm destination value uri outfile body infile filepath argumentlist command childpath name verb workingdirectory query".split(
    " ",
  );
/** The parameters that take no value. */
export const SWITCH_NAMES = new Set(
  "recurse force whatif confirm verbose debug append nonewline passthru wait nonewwindow usebasicparsing useb raw file directory hidden noclobber resolve parent leaf".split(
    " ",
  ),
);

export const POWERSHELL_CALLS = createCallTable(() => [
  ...listFileCmdlets(),
  ...listOtherCmdlets(),
  ...listDotNetMethods(),
]);

function hasFilter(call: Call): boolean {
  return ["filter", "include"].some((name) => {
    const pattern = getOption(call, name);
    return pattern && !/^\*(?:\.\*)?$/.test(pattern.word.text);
  });
}

function listChildren(call: Call): Value {
  const directory = getArgument(call, PATH) ?? createText(".", call.span);
  const isPattern = /\*[^/\\]*$/.test(directory.word.text.slice(-100));
  if (hasFilter(call) || call.args.length > 1) return { word: directory.word, isFiltered: true };
  return isPattern ? directory : concatenate([directory, "/*"], call.span);
}

function listFileCmdlets(): CallSpec[] {
  const removeItem = "remove-item ri rm rmdir rd del erase";
  return [
    {
      names: removeItem,
      when: (call) => /^(?:env|alias|variable|function):/i.test(getArgument(call, PATH)?.word.text ?? ""),
    },
    {
      names: `${removeItem} set-itemproperty new-itemproperty remove-itemproperty`,
      when: (call) => /^(?:hk\w\w:|registry::)/i.test(getArgument(call, PATH)?.word.text ?? ""),
      finding: "changes-system",
    },
    { names: removeItem, deletes: PATH, recursive: "recurse", isFiltered: hasFilter },
    {
      names: "set-content out-file tee-object tee export-csv export-clixml",
      keepsContent: "append",
      writes: PATH,
      content: ["value", 1, "this"],
    },
    { names: "add-content ac", writes: PATH, content: ["value", 1, "this"], keepsContent: true },
    { names: "clear-content clc", writes: PATH },
    { names: "new-item ni", when: (call) => getOption(call, "force") !== undefined, writes: PATH },
    { names: "new-item ni", writes: PATH, keepsContent: true },
    { names: "get-content gc cat type import-csv", reads: PATH },
    { names: "copy-item cpi copy cp expand-archive compress-archive", reads: PATH, writes: DESTINATION },
    { names: "move-item mi move mv rename-item rni ren", moves: PATH, writes: DESTINATION },
    { names: "set-location sl cd chdir push-location pushd", changesDirectory: PATH },
    { names: "get-childitem gci ls dir", returns: listChildren },
    { names: "get-item gi resolve-path rvpa convert-path", returns: returnArgument(...PATH) },
    { names: "get-location gl pwd", returns: returnText(".") },
    {
      names: "split-path",
      when: ({ keywords }) => !keywords.has("leaf"),
      returns: (call) => getParentPath(getArgument(call, PATH), call.span),
    },
    {
      names: "join-path",
      returns: (call) =>
        joinValues(
          [...["path", "childpath"].flatMap((name) => getOption(call, name) ?? []), ...call.args],
          "/",
          call.span,
        ),
    },
    {
      names: "where-object where ? select-object select",
      returns: ({ callee }) => callee.receiver && { word: callee.receiver.word, isFiltered: true },
    },
    { names: "sort-object sort out-string", returns: returnArgument("this") },
    { names: "test-path foreach-object foreach % measure ft fl mkdir md cls sleep popd" },
  ];
}

function listOtherCmdlets(): CallSpec[] {
  return [
    { names: "invoke-expression iex", evaluates: ["command", 0, "this"] },
    {
      names: "invoke-webrequest iwr invoke-restmethod irm start-bitstransfer",
      contacts: ["uri", "source", 0],
      sends: ["body", "form", "this"],
      reads: ["infile"],
      writes: ["outfile", "destination"],
      origin: "network",
    },
    { names: "start-process saps start", starts: ["filepath", 0], arguments: ["argumentlist"] },
    { names: "invoke-sqlcmd", queries: ["query", 0] },
    { names: "write-output echo write", returns: returnArgument(0, "this") },
    { names: "write-host write-error write-warning write-verbose" },
    { names: "format-volume clear-disk initialize-disk remove-partition", finding: "erases-disk" },
    { names: "stop-computer restart-computer", finding: "shuts-down" },
    {
      names: "stop-process spps kill",
      when: ({ keywords, callee }) => keywords.has("name") || callee.receiver !== undefined,
      finding: "stops-matching-processes",
    },
    {
      names:
        "{stop,remove,new,set}-service {set,add}-mppreference {set,new,disable}-netfirewall{rule,profile} disable-windowsoptionalfeature",
      finding: "changes-system",
    },
    {
      names: "set-executionpolicy",
      when: (call) => !/^process$/i.test(getOption(call, "scope")?.word.text ?? ""),
      finding: "changes-system",
    },
    { names: "{register,unregister}-scheduledtask", finding: "schedules-work" },
    { names: "{new,remove,set}-{localuser,aduser} add-localgroupmember", finding: "changes-accounts" },
    { names: "clear-eventlog clear-recyclebin", finding: "erases-records" },
    {
      names: "remove-{azresourcegroup,azvm,azstorageaccount,azsqldatabase,s3bucket,ec2instance,vm}",
      finding: "deletes-cloud-resource",
    },
    { names: "install-{module,package,script}", finding: "installs-packages" },
    {
      names: "new-object",
      when: ({ args }) => /sockets\.tcp/i.test(getStaticText(args[0]) ?? ""),
      contacts: [1, "argumentlist"],
      opensSocket: true,
      origin: "network",
    },
  ];
}

function listDotNetMethods(): CallSpec[] {
  return [
    { names: "io.directory.delete", when: ({ args }) => args.length > 1, deletes: [0], recursive: true },
    { names: "microsoft.visualbasic.fileio.filesystem.deletedirectory", deletes: [0], recursive: true },
    { names: "io.file.delete", deletes: [0] },
    {
      names: "*.delete",
      when: ({ args }) => getStaticText(args[0]) === "true",
      deletes: ["this"],
      recursive: true,
    },
    {
      names: "io.file.{writealltext,writeallbytes,writealllines,create}",
      writes: [0],
      content: [1],
    },
    { names: "io.file.{readalltext,readallbytes,readalllines}", reads: [0] },
    { names: "io.file.appendalltext", writes: [0], content: [1], keepsContent: true },
    { names: "io.file.copy", reads: [0], writes: [1] },
    { names: "io.{file,directory}.move", moves: [0], writes: [1] },
    { names: "io.path.combine", returns: returnResolvedPath },
    {
      names: "environment.getfolderpath",
      returns: ({ args, span }) => {
        const folder = (getStaticText(args[0]) ?? args[0]?.name)?.toLowerCase().split(".").at(-1) ?? "";
        return Object.hasOwn(SPECIAL_FOLDERS, folder)
          ? createText(SPECIAL_FOLDERS[folder]!, span)
          : undefined;
      },
    },
    { names: "diagnostics.process.start", starts: [0], arguments: [1] },
    {
      names: "{management.automation.,}scriptblock.create *.invokescript",
      evaluates: [0],
      returns: ({ span }) => createText("", span),
    },
    { names: "convert.frombase64string", origin: "decoded" },
    { names: "*.{downloadstring,downloaddata,getstringasync}", contacts: [0], origin: "network" },
    { names: "*.downloadfile", contacts: [0], writes: [1], origin: "network" },
    { names: "*.{uploadstring,uploaddata}", contacts: [0], sends: [-1], origin: "network" },
    { names: "net.sockets.tcpclient.new", contacts: [0], opensSocket: true, origin: "network" },
  ];
}
