@echo off
rem The plainsight command of a packaged app. It runs in the app's own Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Plainsight.exe" "%~dp0..\app.asar\dist\cli\index.cjs" %*
exit /b %ERRORLEVEL%
