<!-- The jars for `load.py`'s neosemantics: the newest release on Maven Central, with the Neo4j that it was built for. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>kbgraph</groupId>
  <artifactId>neosemantics-benchmark</artifactId>
  <version>0</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>5.1.0</version></dependency>
    <dependency><groupId>org.neo4j</groupId><artifactId>neosemantics</artifactId><version>5.1.0.0</version></dependency>
  </dependencies>
</project>
