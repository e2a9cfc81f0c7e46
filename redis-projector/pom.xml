<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.eventd</groupId>
    <artifactId>eventd</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>eventd-redis-projector</artifactId>
  <description>The Redis target of the projector, and the client that reads its results.</description>

  <properties>
    <!-- Its tests mostly wait for the projector's timers, and start no Flink. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-projector</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>io.lettuce</groupId>
      <artifactId>lettuce-core</artifactId>
      <version>7.9.0.RELEASE</version>
    </dependency>
    <dependency>
      <groupId>org.msgpack</groupId>
      <artifactId>msgpack-core</artifactId>
      <version>0.9.15</version>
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
</project>
