<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.eventd</groupId>
    <artifactId>eventd</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>eventd-audit</artifactId>
  <description>Recomputes the output of a pipeline with a reference model, and compares it with Kafka and Redis.</description>

  <dependencies>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-formats</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-redis-projector</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.util</groupId>
      <artifactId>java-merge-sort</artifactId>
      <version>1.1.0</version>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-aggregator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-embedded</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- A build that skips the tests has no test-jar, and need not download DuckDB. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.eventd</groupId>
          <artifactId>eventd-engine</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.duckdb</groupId>
          <artifactId>duckdb_jdbc</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
