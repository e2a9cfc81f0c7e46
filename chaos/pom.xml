<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.eventd</groupId>
    <artifactId>eventd</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>eventd-chaos</artifactId>
  <description>Fault injection, and the recovery and upgrade tests.</description>

  <dependencies>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-audit</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.spullara.mustache.java</groupId>
      <artifactId>compiler</artifactId>
      <version>0.9.14</version>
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
      <groupId>io.eventd</groupId>
      <artifactId>eventd-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-redis-projector</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-aggregator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-dashboard</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
