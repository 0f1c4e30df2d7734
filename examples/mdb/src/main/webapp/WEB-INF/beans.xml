<?xml version="1.0" encoding="UTF-8"?>
<!-- Without this file WildFly injects nothing into an application that has only message-driven beans. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0" bean-discovery-mode="annotated"/>
