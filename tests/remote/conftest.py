"""The servers, and one way to put a table on either. `.ci/servers` enables them."""

import itertools
import os
import socket
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sqlfim.remote import counting, selection

names = (f"table_{number}" for number in itertools.count())


def enabled(variable):
    if not os.environ.get(variable):
        pytest.skip(f"needs a server: .ci/servers starts one, and sets {variable}")
    return os.environ[variable]


class Server:
    def link(self, db, baskets, shape, name="linked"):
        """Store the baskets in a new table of that shape, and link it."""
        table = self.create(self.shaped(baskets, shape))
        basket = "id" if shape == "long" else None
        db.link(self.url, name, table=table, basket=basket, item="item")
        return table

    @staticmethod
    def shaped(baskets, shape):
        if shape == "lists":
            return pa.table({"item": baskets})
        rows = [(id, item) for id, basket in enumerate(baskets) for item in basket or [None]]
        rows.sort(key=lambda row: str(row[1]))  # a basket's rows lie far apart
        return pa.table(list(zip(*rows, strict=True)), ["id", "item"])


class Postgres(Server):
    def __init__(self, url, connection):
        self.url, self.connection, self.sql = url, connection, connection.execute

    def create(self, rows):
        name = next(names)
        kinds = {pa.int64(): "bigint", pa.string(): "text"}
        kinds |= {pa.list_(kind): f"{spelled}[]" for kind, spelled in kinds.items()}
        columns = ", ".join(f'"{field.name}" {kinds[field.type]}' for field in rows.schema)
        self.sql(f"CREATE TABLE {name} ({columns})")
        self.append(name, rows)
        return name

    def append(self, table, rows):
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows.to_pylist():
                copy.write_row(list(row.values()))


class Spark(Server):
    url = "local-cluster[2,1,1024]"

    def __init__(self, session, folder, port):
        self.session, self.folder, self.connect_url = session, folder, f"sc://127.0.0.1:{port}"

    def create(self, rows):
        folder = self.folder / next(names)
        folder.mkdir()
        table = f"parquet.`{folder}`"
        half = len(rows) // 2
        self.append(table, rows[:half])
        self.append(table, rows[half:])
        return table

    def append(self, table, rows):
        pq.write_table(rows, f"{table.split('`')[1]}/{next(names)}.parquet", compression="none")


@pytest.fixture(scope="session")
def postgres():
    url = enabled("SQLFIM_TEST_POSTGRES")
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        yield Postgres(url, connection)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    enabled("SQLFIM_TEST_SPARK")
    import pyspark

    folder = tmp_path_factory.mktemp("spark")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=pyspark.__path__[0],
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    with pyspark.sql.SparkSession.builder.master(Spark.url).config(map=settings).getOrCreate() as s:
        yield Spark(s, folder, port)


@pytest.fixture(params=["postgres", "spark"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["lists", "long"])
def shape(request):
    return request.param


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    """So that a table of thousands of baskets is sampled, and counted in several parts."""
    monkeypatch.setattr(selection, "LEAST_SAMPLE", 200)
    monkeypatch.setattr(selection, "LARGEST_SAMPLE", 1000)
    monkeypatch.setattr(counting, "PART_BYTES", 1)
