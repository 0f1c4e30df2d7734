/** Where a node's settings come from: a file, the environment over it, and flags over both. */
@Internal
@NullMarked
package io.weft.cli.config;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
