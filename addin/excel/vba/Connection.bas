Attribute VB_Name = "Connection"
' Starts Costgrove's Python through the xlwings DLL, and passes calls to it.
Option Explicit
Option Private Module

#If Win64 Then
Private Const DllName As String = "xlwings64-{xlwings}.dll"
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings64-{xlwings}.dll" (ByRef result As Variant, ByVal launch As String, ByVal mode As Long) As Long
#Else
Private Const DllName As String = "xlwings32-{xlwings}.dll"
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings32-{xlwings}.dll" (ByRef result As Variant, ByVal launch As String, ByVal mode As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryA Lib "kernel32" (ByVal fileName As String) As LongPtr

Private Const ServerModule As String = "addin.excel.server"
Private Const Build As String = "{build}"

' Why Python cannot be reached. While it is set, calls fail at once.
Public Failure As String
Private server As Object
Private launch As String
Private launches As Long

' Written by "costgrove install". Nothing is ever read from a workbook.
Public Function Setting(ByVal key As String) As String
    Setting = GetSetting("Costgrove", "Install", key)
End Function

' Runs a button's job in a Python of its own. The job is a name that Python gave, or a button's id.
Public Sub StartJob(ByVal job As String)
    Shell """" & Setting("Python") & """ {job} " & job, vbNormalNoFocus
End Sub

' True if Python answered. A Python that has died is started again, once.
Public Function Ask(ByVal entry As String, ByVal request As Variant, ByRef reply As Variant) As Boolean
    If Failure <> "" Then Exit Function
    If Not server Is Nothing Then Ask = Attempt(entry, request, reply)
    If Not Ask Then Ask = Attempt(entry, request, reply)
    If Not Ask Then MsgBox Failure, vbExclamation, "Costgrove"
End Function

Private Function Attempt(ByVal entry As String, ByVal request As Variant, ByRef reply As Variant) As Boolean
    On Error GoTo Failed
    If server Is Nothing Then StartPython
    ' The brackets pass it by value. By reference, COM would send the whole history back again.
    reply = server.CallUDF(ServerModule, entry, (request))
    Failure = ""
    Attempt = True
    Exit Function
Failed:
    Failure = "Costgrove cannot reach its Python. Press Check installation to see why, or Repair formulas to try again. " & Err.Description
    Set server = Nothing
End Function

Private Sub StartPython()
    Dim stopped As Variant, started As Variant, problem As String
    If LoadLibraryA(Setting("DllFolder") & "\" & DllName) = 0 Then Err.Raise 1000, , "Cannot load " & DllName & "."
    If launch <> "" Then XLPyDLLActivateAuto stopped, launch, -1
    ' The DLL keeps one server for each command text, so a new start needs a new text.
    launches = launches + 1
    launch = """" & Setting("Python") & """ {launch} " & launches
    If XLPyDLLActivateAuto(started, launch, 1) <> 0 Then Err.Raise 1000, , CStr(started)
    Set server = started
    problem = server.CallUDF(ServerModule, "greet", Array(Build))
    If problem <> "" Then Err.Raise 1000, , problem
End Sub
