package holdings

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

const (
	rdfSpace     = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	xmlSpace     = "http://www.w3.org/XML/1998/namespace"
	historySpace = "http://ns.adobe.com/xap/1.0/mm/" // which program saved which version
	metaSpace    = "adobe:ns:meta/"
)

// spaceKinds gives the kind of the properties of some namespaces.
var spaceKinds = map[string]Kind{
	"http://ns.adobe.com/exif/1.0/":                        Camera,
	"http://ns.adobe.com/exif/1.0/aux/":                    Camera,
	"http://cipa.jp/exif/1.0/":                             Camera,
	"http://ns.adobe.com/hdr-gain-map/1.0/":                GainMap,
	"http://ns.google.com/photos/1.0/depthmap/":            DepthMap,
	"http://www.metadataworkinggroup.com/schemas/regions/": Keywords,
}

// xmp reads a packet with package xml, as the metadata library leaves out
// structures, such as the names of faces.
func (r *reader) xmp(packet []byte) {
	packet = bytes.TrimRight(packet, "\x00")
	if end := bytes.LastIndex(packet, []byte("<?xpacket end")); end >= 0 && len(packet)-end < 32 {
		packet = bytes.TrimSpace(packet[:end]) // kilobytes of padding
	}
	if !r.mayParse(packet) {
		return
	}
	decoder := xml.NewDecoder(bytes.NewReader(packet))
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = r.xmpElement(decoder, token)
		case xml.CharData:
			r.tag("text", string(token), Unread)
		}
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			r.add(Unread, packet)
			return
		}
	}
}

// xmpElement takes the properties among a wrapper's attributes, or else reads the
// element to its end as one property.
func (r *reader) xmpElement(decoder *xml.Decoder, start xml.StartElement) error {
	if start.Name.Space == rdfSpace || start.Name.Space == metaSpace {
		for _, attr := range start.Attr {
			if !isSyntax(attr.Name) {
				r.xmpProperty(attr.Name, []string{attr.Value})
			}
		}
		return nil
	}
	values := attributeValues(nil, start)
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if token.Name.Space != rdfSpace {
				values = append(values, token.Name.Local)
			}
			values = attributeValues(values, token)
		case xml.EndElement:
			depth--
		case xml.CharData:
			if text := bytes.TrimSpace(token); len(text) > 0 {
				values = append(values, string(text))
			}
		}
	}
	r.xmpProperty(start.Name, values)
	return nil
}

func attributeValues(values []string, element xml.StartElement) []string {
	for _, attr := range element.Attr {
		if !isSyntax(attr.Name) {
			values = append(values, attr.Name.Local, attr.Value)
		}
	}
	return values
}

func isSyntax(name xml.Name) bool {
	switch name.Space {
	case "xmlns", xmlSpace, metaSpace:
		return true
	case rdfSpace, "":
		return name.Local == "about" || name.Local == "parseType" || name.Local == "xmlns"
	}
	return false
}

func (r *reader) xmpProperty(name xml.Name, values []string) {
	if name.Space == historySpace && name.Local != "PreservedFileName" {
		return
	}
	other, known := spaceKinds[name.Space]
	if !known {
		other = Notes
	}
	if _, byValue := tagKinds[name.Local]; !byValue {
		values = []string{strings.Join(values, "\n")}
	}
	for _, value := range values {
		r.tag(name.Local, value, other)
	}
}
