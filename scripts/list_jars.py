"""Rewrite cypher/server/jars.tsv for a release of Neo4j. Needs Maven: python scripts/list_jars.py 2026.08.1 5.24.0"""

import argparse
import hashlib
import subprocess
import tempfile
from pathlib import Path

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>kbgraph</groupId><artifactId>jars</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{neo4j}</version></dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{browser}</version>
    </dependency>
  </dependencies>
</project>"""


def resolve(neo4j: str, browser: str) -> list[str]:
    """One row for each jar that Maven picks: its path in a repository, its size and its SHA-256."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(neo4j=neo4j, browser=browser), encoding="utf-8")
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-Dmdep.useRepositoryLayout"]
        subprocess.run(
            ["mvn", "-B", "-q", "--strict-checksums", *goal, "-DoutputDirectory=jars"], cwd=folder, check=True
        )
        root = Path(folder, "jars")
        return sorted(
            f"{jar.relative_to(root).as_posix()}\t{jar.stat().st_size}\t{hashlib.sha256(jar.read_bytes()).hexdigest()}\n"
            for jar in root.rglob("*.jar")
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("neo4j", help="the version of org.neo4j:neo4j")
    parser.add_argument("browser", help="the version of org.neo4j.client:neo4j-browser")
    rows = resolve(**vars(parser.parse_args()))
    Path(__file__).parents[1].joinpath("cypher", "server", "jars.tsv").write_text(
        "".join(rows), encoding="utf-8", newline="\n"
    )
    print(f"{len(rows)} jars")
