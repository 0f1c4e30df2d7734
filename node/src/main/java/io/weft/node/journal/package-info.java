/**
 * The journal: opaque entries under rising ids, kept on disk until they are released. The page
 * docs/internals/journal.md describes the files. May use {@code turn} and core.
 */
@Internal
@NullMarked
package io.weft.node.journal;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
