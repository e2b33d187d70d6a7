; The Windows installer, for Inno Setup 6.3 or later. UNTESTED: it has not been run on Windows.
; installer/package.py compiles it, and passes the version.

[Setup]
AppId=shm-gui
AppName=shm-gui
AppVersion={#Version}
DefaultDirName={autopf}\shm-gui
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SetupIconFile=..\build\shm-gui.ico
UninstallDisplayIcon={app}\shm-gui-window.exe
OutputDir=..\dist
OutputBaseFilename=shm-gui-{#Version}-setup

[InstallDelete]
; Libraries left by an earlier release would be loaded beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\shm-gui\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\shm-gui"; Filename: "{app}\shm-gui-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.shm\OpenWithProgids"; ValueType: string; ValueName: "shm-gui.Campaign"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\shm-gui.Campaign"; ValueType: string; ValueData: "shm-gui campaign"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\shm-gui.Campaign\DefaultIcon"; ValueType: string; ValueData: "{app}\shm-gui-window.exe,0"
Root: HKA; Subkey: "Software\Classes\shm-gui.Campaign\shell\open\command"; ValueType: string; ValueData: """{app}\shm-gui-window.exe"" ""%1"""

[Run]
Filename: "{app}\shm-gui-window.exe"; Description: "Open shm-gui"; Flags: nowait postinstall skipifsilent
