# Adds the directory of the plainsight command to the user's PATH, or removes it.
# NSIS would cut a long PATH short, and SetEnvironmentVariable would expand the %NAMES% in it.
param([switch] $Remove)
$ErrorActionPreference = 'Stop'

$directory = Join-Path $PSScriptRoot 'bin'
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ -and $_ -ne $directory })
if (-not $Remove) { $entries += $directory }
$key.SetValue('Path', ($entries -join ';'), 'ExpandString')
