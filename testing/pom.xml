<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.eventd</groupId>
    <artifactId>eventd</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>eventd-testing</artifactId>
  <description>Helpers that the tests of several modules share. It is not shipped.</description>

  <dependencies>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
