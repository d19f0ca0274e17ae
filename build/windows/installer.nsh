; Puts the plainsight command on the user's PATH, and takes it off again.
!include LogicLib.nsh
!include WinMessages.nsh

!macro changeUserPath OPTIONS
  nsExec::ExecToLog '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$INSTDIR\resources\user-path.ps1" ${OPTIONS}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro customInstall
  !insertmacro changeUserPath ""
!macroend

!macro customUnInstall
  ${IfNot} ${isUpdated}
    !insertmacro changeUserPath "-Remove"
    ; Start at login.
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "${APP_ID}"
  ${EndIf}
!macroend
