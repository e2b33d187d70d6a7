#!/bin/sh
# Adds the application in this folder to the user's menu and PATH, and lets it open .shm files.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/mime/packages" "$data/icons/hicolor/scalable/apps"
ln -sf "$here/shm-gui" "$HOME/.local/bin/shm-gui"
cp "$here/shm-gui.svg" "$data/icons/hicolor/scalable/apps/"
cp "$here/shm-gui-mime.xml" "$data/mime/packages/"
{
    grep -v '^Exec=' "$here/shm-gui.desktop"
    printf 'Exec="%s/shm-gui" %%f\n' "$here"
} >"$data/applications/shm-gui.desktop"
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "Installed. Keep this folder where it is: $here"
