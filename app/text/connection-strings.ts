/** The keys, other than the password's, that identify a connection string of libpq, ODBC, OLE DB or ADO.NET. */
export const CONNECTION_KEY =
  "(?:host(?:addr|name)?|port|user(?: ?(?:id|name))?|uid|dbname|database|ssl ?mode|server|data source|initial catalog|driver|provider|dsn|dbq|encrypt|protocol|service|account|endpoint|pooling|(?:persist|integrated) security(?: info)?|trustservercertificate|application_name|connect_timeout)";

const LEADING_SETTING = new RegExp(String.raw`^\s{0,8}(?:${CONNECTION_KEY}|password|pwd) ?=`, "i");

/** Whether `text` starts as a `key=value` connection string does. No SQL statement does. */
export function isConnectionString(text: string): boolean {
  return LEADING_SETTING.test(text);
}
