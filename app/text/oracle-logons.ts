// Oracle's logon syntax is `user/password@database`. In each pattern, the group `secret` is the password.

/** A name, an expansion, or `proxy[user]`. It has no colon or `@`, so that a URL or `user@host/service` is no logon. */
const USER = String.raw`(?:"[^"\s/]{1,128}"|[^\s/\\@:=.~"'\x60;|&<>()-][^\s/\\@:="'\x60;|&<>()]{0,128})`;
/** An unquoted password extends over an `@` only if another follows before any host, port or service. */
const PASSWORD = String.raw`"?(?<secret>(?<=")[^"\n]{1,256}(?=")|[^\s@"']{1,256}(?:@[^\s@"'/:(]{1,256}(?=@)){0,4})`;
const ROLE = "(?:target|catalog|auxiliary)";

/** An argument that is a logon. The program's own quotes may enclose it, as in `'"sys/password as sysdba"'`. */
export const LOGON_ARGUMENT = new RegExp(
  String.raw`^(?<keyword>\w{1,12}=)?["']{0,2}${USER}/${PASSWORD}`,
  "d",
);

/** `CONNECT` in SQL*Plus or RMAN. The logon ends the statement, unlike a path in a sentence. */
export const CONNECT_STATEMENT = new RegExp(
  String.raw`^[ \t]{0,16}(?:SQL> |RMAN> )?conn(?:ect)? +(?:${ROLE} +)?['"]?${USER}/${PASSWORD.replace(`@"']`, `@"';]`)}` +
    String.raw`(?=["']{0,2}(?:@|;|\r?$| +as +sys))`,
  "dgim",
);

/** A logon in a JDBC URL, in a parameter file, or in a variable that is named for one. */
export const LOGON_SETTING = new RegExp(
  String.raw`(?:jdbc:oracle:\w{1,8}:|\buserid ?= ?["']?|(?:conn(?:ect(?:ion)?)?(?:_?str(?:ing)?)?|log[oi]n|dsn|(?:ora(?:cle)?|db)_(?:ur[il]|user|creds?|auth))["']? ?[:=(] ?["']?(?=[^\s/]{1,128}/[^\s/]{1,256}@))${USER}/${PASSWORD}`,
  "dgi",
);
