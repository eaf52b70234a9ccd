<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose managed versions (all of Spring Boot's) a user would import with it. -->
  <groupId>io.keylock</groupId>
  <artifactId>keylock-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>KeyLock BOM</name>
  <description>One version for all of KeyLock's modules.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-mysql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-postgresql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-spring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <!-- Nothing is formatted here, but `mvn spotless:apply` visits every module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
