package ir

import "reflect"

// Edit is what a copy of a tree differs by.
type Edit struct {
	// Substitutes gives what stands in place of a node or a table, by its pointer.
	Substitutes map[any]any
	// Renumbered gives the new IDs of some columns. Shift is added to the ID of each other one.
	Renumbered map[int]int
	Shift      int
}

func (e Edit) newID(id int) int {
	if renumbered, ok := e.Renumbered[id]; ok {
		return renumbered
	}
	return id + e.Shift
}

// Copy returns an edited copy of a tree. Types, values, tables and the bodies of functions are shared with it.
func Copy[Tree any](tree Tree, edit Edit) Tree {
	c := copier{Edit: edit, ctes: map[*CTE]reflect.Value{}}
	c.detach(reflect.ValueOf(&tree).Elem())
	return tree
}

type copier struct {
	Edit
	ctes map[*CTE]reflect.Value // which several nodes point to
}

var ownPackage = reflect.TypeFor[Column]().PkgPath()

// detach replaces all that v points to with copies.
func (c *copier) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(c.node(v.Elem()))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(c.node(v))
		}
	case reflect.Slice:
		if length := v.Len(); length > 0 {
			items := reflect.MakeSlice(v.Type(), length, length)
			reflect.Copy(items, v)
			v.Set(items)
			for i := range length {
				c.detach(items.Index(i))
			}
		}
	case reflect.Struct:
		c.detachFields(v)
	}
}

func (c *copier) detachFields(v reflect.Value) {
	switch node := v.Addr().Interface().(type) {
	case *Column:
		node.ID = c.newID(node.ID)
	case *ColumnRef:
		node.ID = c.newID(node.ID)
	case *Typed, *Literal:
	default:
		if v.Type().PkgPath() == ownPackage {
			for i := range v.NumField() {
				c.detach(v.Field(i))
			}
		}
	}
}

// node returns the copy of what a pointer points to.
func (c *copier) node(pointer reflect.Value) reflect.Value {
	if substitute, ok := c.Substitutes[pointer.Interface()]; ok {
		return reflect.ValueOf(substitute)
	}
	cte, isCTE := pointer.Interface().(*CTE)
	if known, ok := c.ctes[cte]; ok {
		return known
	}
	if _, isFunction := pointer.Interface().(*Function); isFunction || pointer.Type().Elem().PkgPath() != ownPackage {
		return pointer
	}
	copied := reflect.New(pointer.Type().Elem())
	copied.Elem().Set(pointer.Elem())
	if isCTE {
		c.ctes[cte] = copied
	}
	c.detach(copied.Elem())
	return copied
}
