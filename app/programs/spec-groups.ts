import type { ProgramSpec } from "./program-spec.ts";
import { listAgentPrograms } from "./specs/agents.ts";
import { listArchivePrograms } from "./specs/archives.ts";
import { listBuildPrograms } from "./specs/build-tools.ts";
import { listShellBuiltins } from "./specs/builtins.ts";
import { listCloudPrograms } from "./specs/cloud.ts";
import { listContainerPrograms } from "./specs/containers.ts";
import { listConverterPrograms } from "./specs/converters.ts";
import { listCredentialPrograms } from "./specs/credentials.ts";
import { listDatabasePrograms } from "./specs/databases.ts";
import { listDevicePrograms } from "./specs/devices.ts";
import { listEnvironmentFileWriters } from "./specs/environment-files.ts";
import { listFileReaders } from "./specs/file-readers.ts";
import { listFileWriters } from "./specs/file-writers.ts";
import { createGitSpec } from "./specs/git.ts";
import { listHttpClients } from "./specs/http-clients.ts";
import { listInterpreters } from "./specs/interpreters.ts";
import { listJavaScriptPackageManagers } from "./specs/javascript-packages.ts";
import { listLauncherPrograms } from "./specs/launchers.ts";
import { listMigrationPrograms } from "./specs/migrations.ts";
import { listNetworkPrograms } from "./specs/network.ts";
import { listOraclePrograms } from "./specs/oracle.ts";
import { listPackageManagers } from "./specs/package-managers.ts";
import { listPasswordClients } from "./specs/password-clients.ts";
import { listScaffoldingPrograms } from "./specs/scaffolding.ts";
import { listSearchPrograms } from "./specs/search.ts";
import { listSecretStores } from "./specs/secret-stores.ts";
import { listSystemPrograms } from "./specs/system.ts";
import { listSystemQueries } from "./specs/system-queries.ts";
import { listTaskRunners } from "./specs/task-runners.ts";
import { listTaskWrappers } from "./specs/task-wrappers.ts";
import { listTextFilters } from "./specs/text-filters.ts";
import { listProcessWrappers } from "./specs/wrappers.ts";
import { listWindowsPrograms } from "./specs/windows.ts";

/** Each function builds one group of specs. A command needs few groups, and building all takes milliseconds. */
export const SPEC_GROUPS: readonly (() => ProgramSpec[])[] = [
  listAgentPrograms,
  listArchivePrograms,
  listBuildPrograms,
  listCloudPrograms,
  listContainerPrograms,
  listConverterPrograms,
  listCredentialPrograms,
  listDatabasePrograms,
  listDevicePrograms,
  listEnvironmentFileWriters,
  listFileReaders,
  listFileWriters,
  () => [createGitSpec()],
  listHttpClients,
  listInterpreters,
  listJavaScriptPackageManagers,
  listLauncherPrograms,
  listMigrationPrograms,
  listNetworkPrograms,
  listOraclePrograms,
  listPackageManagers,
  listPasswordClients,
  listProcessWrappers,
  listScaffoldingPrograms,
  listSearchPrograms,
  listSecretStores,
  listShellBuiltins,
  listSystemPrograms,
  listSystemQueries,
  listTaskRunners,
  listTaskWrappers,
  listTextFilters,
  listWindowsPrograms,
];
