"""Running an installation: start-up checks, backups and the doctor."""
