@echo off
rem The plainsight command of a packaged app. It runs in the app's own Node.
setlocal
rem The app's Node unsets these two. The command restores them for the programs that it starts.
set "PLAINSIGHT_NODE_OPTIONS=%NODE_OPTIONS%"
set "PLAINSIGHT_NODE_EXTRA_CA_CERTS=%NODE_EXTRA_CA_CERTS%"
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Plainsight.exe" "%~dp0..\app.asar\dist\cli\index.cjs" %*
exit /b %ERRORLEVEL%
