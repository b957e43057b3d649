; Installs for one user, with no elevation. VERSION, FILES and OUT come from the command line.
Target amd64-unicode
!include MUI2.nsh
!include WinMessages.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Muyu"

Name "Muyu"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\Muyu"

!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION Launch
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(Kept)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString Kept ${LANG_ENGLISH} "Muyu will be removed. Your sessions and settings stay in $PROFILE\.muyu."
LangString Kept ${LANG_SIMPCHINESE} "即将卸载木鱼。会话和设置会保留在 $PROFILE\.muyu。"
LangString Running ${LANG_ENGLISH} "Muyu is running. Close its console window, and try again. Nothing is lost."
LangString Running ${LANG_SIMPCHINESE} "木鱼正在运行。请关闭它的控制台窗口后重试，数据不会丢失。"

; A program that runs cannot be deleted. One that has been told to stop gets five seconds.
!macro DeleteProgram
  ${Do}
    ${For} $1 1 20
      Delete "$INSTDIR\muyu.exe"
      ${IfNot} ${FileExists} "$INSTDIR\muyu.exe"
        Goto deleted
      ${EndIf}
      Sleep 250
    ${Next}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
  deleted:
!macroend

!macro Run command
  nsExec::Exec '${command}'
  Pop $0
!macroend

!macro AnnouncePath
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function Launch
  ExecShell "" "$SMPROGRAMS\Muyu.lnk" "" SW_SHOWMINIMIZED
FunctionEnd

Section
  ; An upgrade stops the logon task, and starts it again. Both fail harmlessly if there is none.
  ReadEnvStr $2 USERNAME
  !insertmacro Run '"$SYSDIR\schtasks.exe" /End /TN "Muyu for $2"'
  !insertmacro DeleteProgram
  SetOutPath "$INSTDIR"
  File /r "${FILES}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro Run '"$SYSDIR\schtasks.exe" /Run /TN "Muyu for $2"'

  !insertmacro Run '"$INSTDIR\muyu.exe" user-path'
  !insertmacro AnnouncePath
  SetOutPath "$PROFILE" ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\Muyu.lnk" "$INSTDIR\muyu.exe" app "" 0 SW_SHOWMINIMIZED

  WriteRegStr HKCU "${ENTRY}" DisplayName "Muyu"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

; It names what it deletes, since the folder may hold other files. It never touches the home.
Section Uninstall
  !insertmacro Run '"$INSTDIR\muyu.exe" service uninstall'
  !insertmacro Run '"$INSTDIR\muyu.exe" user-path --remove'
  !insertmacro AnnouncePath
  !insertmacro DeleteProgram
  ; REMOVALS
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Muyu.lnk"
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
