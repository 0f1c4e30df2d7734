/**
 * Translates the configuration of ActiveMQ Classic or Artemis into Weft's. The translators read a
 * tree of {@code Element}s and fill in three drafts. The tree records what they have read, so that
 * the report can list all the rest.
 */
@Internal
@NullMarked
package io.weft.cli.migrate;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
