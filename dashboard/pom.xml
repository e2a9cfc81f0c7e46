<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.eventd</groupId>
    <artifactId>eventd</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>eventd-dashboard</artifactId>
  <description>All HTTP: the page, the API, its event stream, /metrics and /healthz.</description>

  <dependencies>
    <dependency>
      <groupId>tools.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.18.1</version>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-redis-projector</artifactId>
    </dependency>
    <dependency>
      <groupId>io.javalin</groupId>
      <artifactId>javalin</artifactId>
      <version>7.3.0</version>
    </dependency>
    <!-- The page's libraries. StaticResources.java and package.json name these versions too. -->
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>preact</artifactId>
      <version>10.28.0</version>
    </dependency>
    <dependency>
      <groupId>org.mvnpm</groupId>
      <artifactId>htm</artifactId>
      <version>3.1.1</version>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-embedded</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-aggregator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.55.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.eventd</groupId>
      <artifactId>eventd-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
