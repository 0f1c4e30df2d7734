/** Who may do what: the users file, its passwords and its roles. */
@Internal
@NullMarked
package io.weft.core.access;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
