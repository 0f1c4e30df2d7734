package io.weft.it.servers.ear;

import java.io.Serializable;

/** A message's body, whose class is in the EAR's library and so is hidden from the adapter. */
public record Invoice(String item) implements Serializable {}
