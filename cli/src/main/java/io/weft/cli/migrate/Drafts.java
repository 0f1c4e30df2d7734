package io.weft.cli.migrate;

/** The three files that a translator fills in. */
record Drafts(NodeDraft node, PolicyDraft policies, UsersDraft users) {
  Drafts() {
    this(new NodeDraft(), new PolicyDraft(), new UsersDraft());
  }
}
