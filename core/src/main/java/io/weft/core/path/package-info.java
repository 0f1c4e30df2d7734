/** The shared memory of a direct path, on which messages go from one client to another. */
@Internal
@NullMarked
package io.weft.core.path;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
