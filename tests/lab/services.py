"""Real PostgreSQL and Redis on loopback. Run as a script, it runs the suite on them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.processes import free_port, wait_until

PACKAGES = ["postgresql", "redis-server", "nginx-light", "openssl"]
IS_ROOT = os.geteuid() == 0


def program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


def install():
    if not all(map(program, ["initdb", "redis-server", "nginx", "openssl"])):
        apt = [
            *([] if IS_ROOT else ["sudo"]),
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
            "-qq",
        ]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", *PACKAGES], check=True)


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Services:
    """Made from a folder and two ports, so that a test can restart those that it runs on."""

    def __init__(self, folder, postgres_port, redis_port):
        self.folder, self.postgres_port, self.redis_port = (
            folder,
            int(postgres_port),
            int(redis_port),
        )

    def postgres(self, name, *arguments):
        user = "postgres" if IS_ROOT else None  # It refuses to run as root.
        command = [program(name), "-D", f"{self.folder}/postgres", *arguments]
        subprocess.run(command, check=True, user=user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start_postgres(self):
        options = f"-p {self.postgres_port} -h 127.0.0.1 -k {self.folder} -N 200"
        self.postgres("pg_ctl", "-o", options, "-l", f"{self.folder}/postgres.log", "start")

    def stop_postgres(self):
        self.postgres("pg_ctl", "-m", "fast", "stop")

    def start_redis(self):
        options = [
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.redis_port),
            "--save",
            "",
            "--daemonize",
            "yes",
        ]
        command = [program("redis-server"), *options, "--pidfile", f"{self.folder}/redis.pid"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.redis_port))

    def stop_redis(self):
        subprocess.run([program("redis-cli"), "-p", str(self.redis_port), "shutdown"], check=True)
        wait_until(lambda: not is_listening(self.redis_port))


def main():
    install()
    with tempfile.TemporaryDirectory(prefix="mutse-lab-") as folder:
        if IS_ROOT:
            shutil.chown(folder, "postgres")
        services = Services(folder, free_port(), free_port())
        services.postgres(
            "initdb", "-U", "mutse", "-A", "trust", "-E", "UTF8", "--locale", "C.UTF-8"
        )
        environment = os.environ | {
            "MUTSE_TEST_SERVICES": ",".join(map(str, vars(services).values())),
            "DATABASE_URL": f"postgresql://mutse@127.0.0.1:{services.postgres_port}/mutse",
            "REDIS_URL": f"redis://127.0.0.1:{services.redis_port}",
        }
        services.start_postgres()
        try:
            services.start_redis()
            # The whole cluster is thrown away, so pytest need not drop its database.
            command = [sys.executable, "-m", "pytest", "--reuse-db", *sys.argv[1:]]
            return subprocess.run(command, env=environment).returncode
        finally:
            services.stop_postgres()
            services.stop_redis()


if __name__ == "__main__":
    sys.exit(main())
