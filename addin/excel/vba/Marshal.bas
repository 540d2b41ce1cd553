Attribute VB_Name = "Marshal"
' Turns a worksheet function's arguments into plain values, and Python's reply into cells.
Option Explicit
Option Private Module

Public Function CostgroveAnswer(ByVal functionName As String, ParamArray given() As Variant) As Variant
    Dim request() As Variant, reply As Variant, area As Range, i As Long, shifted As Boolean
    CostgroveAnswer = CVErr(xlErrNA)
    ' The function's name, whether any date was shifted, then each argument's address and value.
    ReDim request(0 To 2 * UBound(given) + 3)
    request(0) = functionName
    For i = 0 To UBound(given)
        If IsObject(given(i)) Then
            Set area = Trimmed(given(i))
            request(2 * i + 2) = area.Address(False, False, xlA1, True)
            If area.Areas.Count = 1 Then request(2 * i + 3) = ValuesOf(area, shifted) Else request(2 * i + 3) = CVErr(xlErrRef)
        ElseIf Not IsMissing(given(i)) Then
            request(2 * i + 3) = given(i)
        End If
    Next
    request(1) = shifted
    If Ask("calculate", request, reply) Then
        CostgroveAnswer = AsCells(reply)
    ElseIf functionName = "COST_WHY" Then
        CostgroveAnswer = Left$(Failure, 255)
    End If
End Function

' Whole columns, such as A:P, end at the sheet's last used row.
Public Function Trimmed(ByVal area As Range) As Range
    Dim used As Range
    Set Trimmed = area
    If area.Areas.Count > 1 Or area.Rows.Count < area.Worksheet.Rows.Count Then Exit Function
    Set used = area.Worksheet.UsedRange
    Set Trimmed = area.Resize(used.Row + used.Rows.Count - 1)
End Function

' Value2 keeps every digit, but gives a date as the workbook's own serial. Python counts from 1900.
Private Function ValuesOf(ByVal area As Range, ByRef shifted As Boolean) As Variant
    Dim values As Variant, typed As Variant, r As Long, c As Long
    values = area.Value2
    If area.Worksheet.Parent.Date1904 Then
        typed = area.Value
        If IsArray(values) Then
            For r = 1 To UBound(values, 1)
                For c = 1 To UBound(values, 2)
                    If VarType(typed(r, c)) = vbDate Then values(r, c) = From1904(values(r, c), shifted)
                Next
            Next
        ElseIf VarType(typed) = vbDate Then
            values = From1904(values, shifted)
        End If
    End If
    ValuesOf = values
End Function

Private Function From1904(ByVal serial As Double, ByRef shifted As Boolean) As Double
    From1904 = serial
    If serial < 1 Then Exit Function ' a time of day
    From1904 = serial + 1462
    shifted = True
End Function

' The reply is the height, the width, then the cells row by row. A Long is an error's number.
Private Function AsCells(ByVal reply As Variant) As Variant
    Dim grid() As Variant, r As Long, c As Long, i As Long
    ReDim grid(1 To reply(0), 1 To reply(1))
    i = 2
    For r = 1 To reply(0)
        For c = 1 To reply(1)
            If VarType(reply(i)) = vbLong Then grid(r, c) = CVErr(reply(i)) Else grid(r, c) = reply(i)
            i = i + 1
        Next
    Next
    If i = 3 Then AsCells = grid(1, 1) Else AsCells = grid
End Function
