<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-shm-campaign">
    <comment>shm-gui campaign</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.shm"/>
    <icon name="shm-gui"/>
  </mime-type>
</mime-info>
