<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>BOOT_VERSION</version>
    <relativePath/>
  </parent>

  <groupId>shop</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.keylock</groupId>
        <artifactId>keylock-bom</artifactId>
        <version>KEYLOCK_VERSION</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- README begins -->
    <!-- README ends -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>shop</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <test>Trial</test>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>memory</id>
    </profile>
    <profile>
      <id>mysql</id>
      <dependencies>
        <dependency>
          <groupId>io.keylock</groupId>
          <artifactId>keylock-mysql</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>postgresql</id>
      <dependencies>
        <dependency>
          <groupId>io.keylock</groupId>
          <artifactId>keylock-postgresql</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>redis</id>
      <dependencies>
        <dependency>
          <groupId>io.keylock</groupId>
          <artifactId>keylock-redis</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>deployed</id>
      <repositories>
        <repository>
          <id>trial</id>
          <url>${deployed.url}</url>
        </repository>
      </repositories>
    </profile>
  </profiles>
</project>
