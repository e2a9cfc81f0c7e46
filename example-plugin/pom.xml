<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.eventd</groupId>
    <artifactId>eventd</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>eventd-example-plugin</artifactId>
  <description>An example of a plugin, which adds the function url_host. It is not shipped.</description>

  <properties>
    <!-- A plugin is submitted with the job, so stock Flink must be able to load it. -->
    <maven.compiler.release>${flink.java.release}</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-core</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
